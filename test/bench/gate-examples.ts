/** The prompts that the gate is fitted on, each with the candidates that ranking gave it. */
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { Corpus } from '../../sidecar/ranking/corpus';
import { QUERY_LIMIT_CHARS } from '../../sidecar/ranking/query';
import { GATE_CANDIDATES } from '../../sidecar/ranking/relevance-gate';
import { retrieve } from '../../sidecar/ranking/retrieval';
import { searchTerms } from '../../sidecar/ranking/search-terms';
import { cutMiddle } from '../../sidecar/text/shorten';
import { withoutWrappers } from '../../sidecar/transcripts/voice';
import { CHATTER, STORES } from '../recall/gate-cases';
import { openIndexedStore } from '../recall/indexed-stores';
import { dataPath } from '../support/data';
import { messagesIn, notesFrom, promptsOf } from './recall-corpus';
import { inSandbox, readLines } from './recall-support';
import { needsIn, states, talkProjects } from './talk-labels';

const FOREIGN_PROMPTS_PER_PROJECT = 40;
const CROWD_NOTES = 20_000;

export interface Example {
  group: 'needed' | 'revised' | 'foreign' | 'written' | 'crowded';
  /** The real projects that its prompt and its notes come from. */
  projects: string[];
  text: string;
  /** The names of the notes of which one should pass. Empty if none should. */
  wanted: string[];
  hits: ReturnType<typeof retrieve>;
  size: number;
  frequencies: Record<string, number>;
}

type Ask = Pick<Example, 'group' | 'projects' | 'text' | 'wanted'>;

async function rankAmong(notes, asks: Ask[]): Promise<Example[]> {
  if (asks.length === 0) return [];
  const folder = mkdtempSync(join(tmpdir(), 'waymark-bench-'));
  const indexed = await openIndexedStore(folder, notes);
  try {
    const corpus = new Corpus([indexed]);
    return asks.map((ask) => {
      const text = cutMiddle(withoutWrappers(ask.text), QUERY_LIMIT_CHARS);
      const hits = retrieve(corpus, { text }, GATE_CANDIDATES, { nowMs: 0, byWords: true });
      const frequencies = Object.fromEntries([...searchTerms(text)].map((term) => [term, corpus.frequency(term)]));
      return { ...ask, text, hits, size: corpus.size, frequencies };
    });
  } finally {
    indexed.store.close();
    rmSync(folder, { recursive: true, force: true });
  }
}

const rowsOf = (notes) => Object.entries(notes).map(([name, body]) => ({ name, body }));

function writtenAsks(group: Ask['group'], { asks, elsewhere }): Ask[] {
  return [...asks, ...[...elsewhere, ...CHATTER].map((text) => [text])].map(([text, ...wanted]) => ({
    group,
    projects: [],
    text,
    wanted,
  }));
}

/** The model-written stores: whole, each note alone, and two of them in a crowd. `recall speed` checks the other two. */
export async function writtenExamples(): Promise<Example[]> {
  const examples: Example[] = [];
  for (const store of Object.values(STORES)) {
    const asks = writtenAsks('written', store);
    examples.push(...(await rankAmong(rowsOf(store.notes), asks)));
    for (const note of rowsOf(store.notes)) {
      const own = asks.filter(({ wanted }) => wanted.every((name) => name === note.name));
      examples.push(...(await rankAmong([note], own)));
    }
  }
  const { terse, commands } = STORES;
  const crowd = notesFrom(await inSandbox((box) => messagesIn(box, 'transcripts/claude-code')), CROWD_NOTES);
  const both = { asks: [...terse.asks, ...commands.asks], elsewhere: [...terse.elsewhere, ...commands.elsewhere] };
  const planted = rowsOf({ ...terse.notes, ...commands.notes });
  return [...examples, ...(await rankAmong([...crowd, ...planted], writtenAsks('crowded', both)))];
}

/** Real prompts, against the notes that their project had at the time. `saved` is a folder from `talks --save`. */
export async function realExamples(saved: string): Promise<Example[]> {
  const talks = await inSandbox(async (box) => {
    const read = [];
    for (const project of talkProjects())
      read.push([project, (await box.data(['read', dataPath('talks', project)])).conversations]);
    return new Map(read);
  });
  const examples: Example[] = [];
  for (const project of talkProjects().filter((name) => existsSync(join(saved, `${name}.jsonl`)))) {
    let before = [];
    for (const { after: file, notes } of readLines(join(saved, `${project}.jsonl`))) {
      const ask = (group: Ask['group'], text: string, wanted): Ask[] =>
        wanted.length > 0 ? [{ group, projects: [project], text, wanted: wanted.map(({ name }) => name) }] : [];
      const stating = (label) => before.filter(({ body }) => states(body, label));
      const restsOn = ({ name }, id: string) =>
        notes.find((note) => note.name === name)?.sources.some(({ messages }) => messages.includes(id));
      const messages = talks.get(project).find(({ path }) => basename(path) === file)?.messages ?? [];
      const asks = [
        ...needsIn(dataPath('talks', project), file).flatMap(({ prompt, label }) =>
          ask('needed', prompt, stating(label)),
        ),
        ...messages
          .filter(({ role, text }) => role === 'user' && text)
          .flatMap(({ id, text }) =>
            ask(
              'revised',
              text,
              before.filter((note) => restsOn(note, id)),
            ),
          ),
      ];
      examples.push(...(await rankAmong(before, asks)));
      before = notes;
    }
    const foreign = [...talks].flatMap(([other, conversations]): Ask[] => {
      const prompts = other === project ? [] : promptsOf(conversations.flatMap(({ messages }) => messages));
      const step = Math.ceil(prompts.length / FOREIGN_PROMPTS_PER_PROJECT);
      return prompts
        .filter((_, at) => at % step === 0)
        .map((text) => ({ group: 'foreign', projects: [project, other], text, wanted: [] }));
    });
    examples.push(...(await rankAmong(before, foreign)));
  }
  return examples;
}
