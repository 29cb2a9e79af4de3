import type { NoteKind } from '../../../protocol/kinds';
import { terms } from '../../../text/words';
import type { DistilRequest, NoteDraft } from '../../distiller';

/** A note in the store, or a draft that this request has made. */
export interface NotebookEntry {
  name: string;
  body: string;
  kind?: NoteKind;
  /** Absent for a draft. */
  date?: string;
}

/** The store's notes as they will be once this request's drafts are filed. */
export interface Notebook {
  /** The entries closest in wording to a text. */
  near(text: string): NotebookEntry[];
  named(name: string): NotebookEntry | undefined;
  write(draft: NoteDraft): void;
  strike(name: string): void;
  changes(): { notes: NoteDraft[]; retire: string[] };
}

const STORED_CANDIDATES = 12;
const DRAFT_CANDIDATES = 12;
/** Only a term's latest drafts are looked at, so that a request full of rules stays linear. */
const DRAFTS_PER_TERM = 24;

export function openNotebook(related: DistilRequest['related']): Notebook {
  const drafts = new Map<string, NoteDraft>();
  const struck = new Set<string>();
  const stored = new Set<string>();
  const answers = new Map<string, NotebookEntry[]>();
  const namesByTerm = new Map<string, string[]>();

  function fromStore(text: string): NotebookEntry[] {
    const notes = answers.get(text) ?? related(text, STORED_CANDIDATES);
    answers.set(text, notes);
    for (const { name } of notes) stored.add(name);
    return notes.filter(({ name }) => !struck.has(name)).map((note) => drafts.get(note.name) ?? note);
  }

  function fromDrafts(text: string): NotebookEntry[] {
    const scores = new Map<string, number>();
    for (const term of new Set(terms(text))) {
      const names = namesByTerm.get(term) ?? [];
      for (const name of names.slice(-DRAFTS_PER_TERM)) scores.set(name, (scores.get(name) ?? 0) + 1 / names.length);
    }
    const best = [...scores].sort(([, a], [, b]) => b - a).slice(0, DRAFT_CANDIDATES);
    return best.flatMap(([name]) => drafts.get(name) ?? []);
  }

  return {
    near: (text) => [...new Set([...fromDrafts(text), ...fromStore(text)])],
    named: (name) => drafts.get(name) ?? fromStore(name).find((note) => note.name === name),
    write(draft) {
      const earlier = drafts.get(draft.name);
      const turns = [...new Set([...(earlier?.turns ?? []), ...(draft.turns ?? [])])].sort((a, b) => a - b);
      drafts.set(draft.name, { ...draft, turns });
      struck.delete(draft.name);
      for (const term of new Set(terms(`${draft.name} ${draft.body}`))) {
        const names = namesByTerm.get(term) ?? [];
        if (!names.slice(-DRAFTS_PER_TERM).includes(draft.name)) names.push(draft.name);
        namesByTerm.set(term, names);
      }
    },
    strike(name) {
      drafts.delete(name);
      struck.add(name);
    },
    changes: () => ({ notes: [...drafts.values()], retire: [...struck].filter((name) => stored.has(name)) }),
  };
}
