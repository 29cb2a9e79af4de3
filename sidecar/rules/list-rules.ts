import { titleOf } from '../conversations/titles';
import { worktreeOf } from '../core/worktrees';
import { findSourceConversation } from '../library/source-conversations';
import type { Memory } from '../memory/memory';
import { noteById, versionsOf } from '../notes/note-storage';
import { handleOf, sameWords } from '../notes/note-text';
import { findRuleWords } from '../notes/rule-words';
import type { Target } from '../protocol/method-schema';
import type { Result } from '../protocol/methods';
import type { Note } from '../protocol/notes';
import type { Rule, RuleRepeat } from '../protocol/rules';
import type { RecallServices } from '../recall';
import { standingNotes } from '../recall/standing-notes';
import { outdatedRules, rulesWrittenIn } from '../recall/written-rules';
import { compareText } from '../text/compare';
import { ruleLine } from '../text/rule-section';
import { repeatsByNote } from './repeats';
import { newRules } from './review';

type Quote = Record<'message' | 'key' | 'date' | 'words', string>;

/** By version. Its origin does not change, and finding it reads a whole conversation. */
const quotes = new WeakMap<Memory, Map<string, Quote>>();

export async function listRules(core: RecallServices, target: Target): Promise<Result<'rules/list'>> {
  const worktree = await worktreeOf(core, target);
  const written = worktree ? rulesWrittenIn(worktree.root) : [];
  return core.targets.readAllScopes(target, async (memories) => {
    const rules: Rule[] = [];
    for (const memory of memories) {
      const { id, scope } = memory;
      const repeats = await repeatsByNote(memory, core.recallLogs.of(id));
      const fresh = new Set(newRules(memory).map((note) => note.id));
      for (const note of rulesOf(memory, repeats)) {
        const { name, body, kind, author, date, applies } = note;
        const isNew = fresh.has(note.id);
        const here = written.filter((one) => one.name === handleOf(name) && one.line === ruleLine(note));
        rules.push({
          ...{ name, scope, body, kind, author, date, applies, isNew },
          origin: isNew ? await originOf(memory, note) : undefined,
          repeats: repeats.get(note.id) ?? [],
          writtenTo: here.map(({ file }) => file),
        });
      }
    }
    rules.sort(
      (a, b) => Number(b.isNew) - Number(a.isNew) || b.repeats.length - a.repeats.length || compareText(b.date, a.date),
    );
    return {
      rules,
      outdated: outdatedRules(
        memories.map(({ store }) => store),
        written,
      ),
    };
  });
}

function rulesOf(memory: Memory, repeats: ReadonlyMap<string, RuleRepeat[]>): Note[] {
  const repeated = [...repeats.keys()].flatMap((id) => noteById(memory.store, id) ?? []);
  const all = [...standingNotes([memory], 'all'), ...repeated.filter(({ state }) => state === 'active')];
  return [...new Map(all.map((note) => [note.id, note])).values()];
}

/** Where the rule was first said as it now reads. Nothing is quoted from a private or a deleted conversation. */
async function originOf(memory: Memory, note: Note): Promise<Rule['origin']> {
  const { store, catalogue, ledger } = memory;
  const first = versionsOf(store, note.id).find(({ body }) => sameWords(body, note.body));
  const source = first?.sources[0];
  const conversation = source && findSourceConversation(memory, source);
  if (!first || !source || !conversation || conversation.private) return undefined;

  const known = quotes.get(memory) ?? new Map<string, Quote>();
  quotes.set(memory, known);
  if (!known.has(first.id)) {
    const cited = (await catalogue.messages(conversation.key)).filter(({ id }) => source.messages.includes(id));
    const { message, words } = findRuleWords(cited, note.body) ?? {};
    if (message && words) known.set(first.id, { message: message.id, key: message.key, date: message.at, words });
  }
  const found = known.get(first.id);
  if (!found || ledger.privateMessageKeys(conversation.key).has(found.key)) return undefined;
  const { message, date, words } = found;
  return {
    conversation: conversation.key,
    title: titleOf(conversation),
    source: conversation.source,
    message,
    date,
    words,
  };
}
