/**
 * An earlier built-in extractor filed pasted orders, one-off instructions and stray sentences. After an upgrade, the
 * conversations are read again, once, and its notes that today's extractor would not hold are archived.
 */

import { setTimeout as sleep } from 'node:timers/promises';
import type { Conversation, DatedMessage } from '../conversations/catalogue';
import type { Memory } from '../memory/memory';
import { archiveNotes } from '../notes/archive-notes';
import { addVersion, notesWhere } from '../notes/note-storage';
import { cleanNoteText } from '../notes/note-text';
import { claimsOf, restates } from '../notes/same-subject';
import { failureOf } from '../protocol/errors';
import type { Note } from '../protocol/notes';
import type { Store } from '../store/store';
import type { Log } from '../system/log';
import { presentPath } from '../transcripts/discovery';
import { readTranscript } from '../transcripts/read';
import { fileTurns, inSlices } from './builtin';
import { commandOfNote } from './builtin/commands';
import { originalOf } from './builtin/later-quotes';
import { PendingNotes } from './builtin/pending-notes';
import type { NoteDraft } from './distiller';
import { toSegments } from './turns';
import { eachInSlices } from '../system/time-slices';

export const RECHECK_REASON = 'the built-in extractor no longer files notes like this';
/** A store opens after this long, and a longer history is rechecked while it is in use. */
const WAIT_MS = 1500;

/** Today's extractor always says when a note applies. A note is touched if it was ever edited, pinned, shared or restored. */
const OLD_AND_UNTOUCHED = `state = 'active' AND applies IS NULL AND kind != 'episode'
  AND NOT pinned AND repins = 0 AND shared_by IS NULL
  AND walk IN (SELECT id FROM walks WHERE distiller = 'builtin')
  AND notes.id NOT IN (SELECT note FROM shares)
  AND notes.id NOT IN (SELECT note FROM versions WHERE author != 'walker' OR restores IS NOT NULL OR gc IS NOT NULL)`;

/** Does nothing in a store that is not due. After a failure it is tried again when the store next opens. */
export async function recheckIfDue(memory: Memory, log: Log): Promise<void> {
  if (memory.store.count('SELECT count(*) FROM recheck WHERE NOT done') === 0) return;
  const work = recheck(memory).catch((error: unknown) => log('recheck-failed', { code: failureOf(error).code }));
  await Promise.race([work, sleep(WAIT_MS, undefined, { ref: false })]);
}

async function recheck(memory: Memory): Promise<void> {
  const { store } = memory;
  const { held, read } = await replay(memory);
  // A note from another machine, or from a conversation that is gone, cannot be judged here.
  const due = () =>
    notesWhere(store, OLD_AND_UNTOUCHED).filter(({ sources }) => read.has(sources[0]?.conversation ?? ''));
  const matches = new Map<string, NoteDraft | undefined>();
  await eachInSlices(due(), (note) =>
    matches.set(note.version, note.kind === 'result' ? undefined : held.find((draft) => saysTheSame(draft, note))),
  );
  store.transact(() => {
    const unwanted = due().filter((note) => {
      if (!matches.has(note.version)) return false;
      const match = matches.get(note.version);
      if (match && originalOf(match.body) !== match.body) addLaterWords(store, note, match);
      return !match;
    });
    archiveNotes(
      store,
      unwanted.map((note) => ({ note, reason: RECHECK_REASON })),
    );
    store.run('UPDATE recheck SET done = 1');
  });
}

/** The notes that today's extractor is left with after all the filed conversations, and the ids of those it could read. */
async function replay(memory: Memory): Promise<{ held: NoteDraft[]; read: Set<string> }> {
  const filed = new Set(
    memory.store.all<{ key: string }>('SELECT conversation AS key FROM walks').map(({ key }) => key),
  );
  const notes = new PendingNotes(() => []);
  const read = new Set<string>();
  for (const conversation of memory.catalogue.all()) {
    const messages = filed.has(conversation.key) && !conversation.private ? await messagesOf(memory, conversation) : [];
    if (messages.length > 0) read.add(conversation.id);
    const turns = toSegments(messages, new Set()).map((turn, index) => ({ ...turn, number: index + 1 }));
    await inSlices(fileTurns({ background: [], turns }, notes));
  }
  return { held: notes.changes().notes, read };
}

/** The stored text does not say which prompts were a program's, so the transcript is asked too, if it is still there. */
async function messagesOf({ catalogue }: Memory, { key, path }: Conversation): Promise<DatedMessage[]> {
  const stored = await catalogue.messages(key).catch(() => []);
  const reading = path === null ? undefined : await readTranscript({ path: presentPath(path) }).catch(() => undefined);
  const fresh = new Map(reading?.transcript?.messages.map((message) => [message.key, message]));
  return stored.map((message) => ({ ...(fresh.get(message.key) ?? message), at: message.at }));
}

function saysTheSame(draft: NoteDraft, note: Note): boolean {
  const command = commandOfNote(note);
  if (command !== undefined) return commandOfNote(draft) === command;
  const [now, before] = [claimsOf(originalOf(draft.body)), claimsOf(note.body)];
  // The earlier extractor added words of its own: "Use pnpm as the package manager."
  return restates(now, before) || (draft.name === note.name && restates(before, now, 1));
}

/** The version takes its parent's walk, so that undoing or redoing that walk withdraws both. */
function addLaterWords(store: Store, note: Note, { body, description, applies }: NoteDraft): void {
  const [origin] = store.all<{ walk: string; said: string }>('SELECT walk, said FROM versions WHERE id = ?', [
    note.version,
  ]);
  const date = new Date(Date.parse(note.date) + 1).toISOString();
  addVersion(store, note.id, {
    ...note,
    ...origin,
    ...cleanNoteText(body, description),
    applies,
    date,
    parent: note.version,
  });
}
