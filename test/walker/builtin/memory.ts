import { terms } from '../../../sidecar/text/words';
import type { Message } from '../../../sidecar/transcripts/transcript';
import { joinSpans, type Voice } from '../../../sidecar/transcripts/voice';
import { builtinDistiller } from '../../../sidecar/walker/builtin';
import type { NoteDraft, KnownNote, Turn } from '../../../sidecar/walker/distiller';

const BACKGROUND_TURNS = 40;

let messages = 0;
const message = (fields): Message => ({ id: `m${++messages}`, key: `k${messages}`, text: '', ...fields });

export const person = (text) => message({ role: 'user', text });
export const voiced = (...spans: [Voice, string][]) =>
  message({ role: 'user', ...joinSpans(spans.map(([voice, text]) => ({ voice, text }))) });
export const assistant = (text) => message({ role: 'assistant', text });
export const ran = (command, ok = true) => message({ role: 'tool', call: { name: 'Bash', command, ok } });
export const edited = (path) => message({ role: 'tool', call: { name: 'Edit', paths: [path], wrote: true, ok: true } });

/** A conversation in which the person and the assistant speak by turns. */
export const talk = (...texts: string[]) => texts.map((text, index) => (index % 2 ? assistant(text) : person(text)));

export function turnsOf(conversation: Message[]): Turn[] {
  const turns: Turn[] = [];
  for (const [index, each] of conversation.entries()) {
    const opens = index === 0 || (each.role === 'user' && conversation[index - 1].role !== 'user');
    if (opens) turns.push({ number: turns.length + 1, messages: [] });
    turns.at(-1).messages.push(each);
  }
  return turns;
}

/** The least of a store and a walker that the extractor can be run against. */
export function openMemory() {
  const notes = new Map<string, NoteDraft & KnownNote>();

  function related(text, limit) {
    const wanted = new Set(terms(text));
    return [...notes.values()]
      .map((note) => ({ note, own: new Set(terms(`${note.name} ${note.body}`)) }))
      .map(({ note, own }) => ({
        note,
        score: [...own].filter((term) => wanted.has(term)).length / (5 + own.size) ** 0.3,
      }))
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .slice(0, limit)
      .map(({ note }) => note);
  }

  async function walk(background: Turn[], turns: Turn[]) {
    const context = { purpose: 'explicit', project: 'test', signal: new AbortController().signal } as const;
    const distilled = await builtinDistiller.distil({ background, turns, related, mayWait: true }, context);
    if (distilled.kind !== 'notes') throw new Error('The built-in extractor answered "wait".');
    for (const name of distilled.retire) notes.delete(name);
    for (const draft of distilled.notes) notes.set(draft.name, { author: 'walker', date: '', ...draft } as never);
    return distilled;
  }

  return {
    notes,
    walk,
    bodies: () => [...notes.values()].map((note) => note.body),
    ingest: (conversation: Message[]) => walk([], turnsOf(conversation)),
    async live(conversation: Message[]) {
      const turns = turnsOf(conversation);
      for (const [index, turn] of turns.entries()) {
        const earlier = turns.slice(0, index);
        const background = index > BACKGROUND_TURNS ? [turns[0], ...earlier.slice(1 - BACKGROUND_TURNS)] : earlier;
        await walk(background, [turn]);
      }
    },
  };
}

/** The notes left by filing some conversations in order. */
export async function notesFrom(...conversations: Message[][]) {
  const memory = openMemory();
  for (const conversation of conversations) await memory.ingest(conversation);
  return [...memory.notes.values()];
}
