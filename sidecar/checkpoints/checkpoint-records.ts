import { randomBytes } from 'node:crypto';
import type { DatedMessage } from '../conversations/catalogue';
import { WaymarkError } from '../protocol/errors';
import type { Store } from '../store/store';
import { wordsHash } from '../system/ids';
import { scrub } from '../text/scrub';
import { openingLine } from '../text/shorten';

/** The largest gap between a checkpoint's time and its prompt's, when their text matches and when it does not. */
const SAME_TEXT_GAP_MS = 300_000;
const OTHER_TEXT_GAP_MS = 3000;
const OPENING_CHARS = 60;

/** A row of `checkpoints`. */
export interface CheckpointRecord {
  id: string;
  at: string;
  root: string;
  /** Identifies the folder that was at `root`. Null in a checkpoint from version 0.1.0. */
  stamp: string | null;
  conversation: string | null;
  message: string | null;
  words: string | null;
  tree: string | null;
  manifest: string | null;
  paths: string | null;
}

export type FinishedCheckpoint = CheckpointRecord & { tree: string; manifest: string };

export const isFinished = (record: CheckpointRecord): record is FinishedCheckpoint => record.tree !== null;
/** A hash of a prompt's text that is the same before and after scrubbing, and ignores whitespace. */
export const promptHash = (text: string) => wordsHash(scrub(text));
export const openingOf = ({ text }: DatedMessage) => openingLine(text, OPENING_CHARS);

/** Newest first. */
export function allRecords(store: Store): CheckpointRecord[] {
  return store.all<CheckpointRecord>('SELECT * FROM checkpoints ORDER BY at DESC');
}

export function addRecord(store: Store, record: Pick<CheckpointRecord, 'at' | 'root'> & Partial<CheckpointRecord>) {
  const { at, root, stamp, conversation, message, words, tree, manifest, paths } = record;
  const id = randomBytes(5).toString('hex');
  const row = [id, at, root, conversation, message, words, tree, manifest, paths, stamp];
  store.run('INSERT INTO checkpoints VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)', row);
  return id;
}

/** Finds a finished checkpoint by a prefix of its id. `undo` names the one that the latest restore took. */
export function findCheckpoint(store: Store, name: string): FinishedCheckpoint {
  const finished = allRecords(store).filter(isFinished);
  const [found, ...others] =
    name === 'undo'
      ? finished.filter(({ conversation }) => conversation === null).slice(0, 1)
      : finished.filter(({ id }) => id.startsWith(name));
  if (found && others.length === 0) return found;
  if (name === 'undo') throw new WaymarkError('no-checkpoint', 'There is no restore to undo in this project.');
  const problem = found ? `Several checkpoints begin with "${name}"` : `There is no checkpoint "${name}"`;
  throw new WaymarkError('no-checkpoint', `${problem}.`, { action: 'list-checkpoints' });
}

/**
 * Pairs one conversation's checkpoints with their prompts. A hook is not told its message's id, so those are matched by
 * text and time. Unfinished checkpoints take part, so that their prompts do not get a neighbour's.
 */
export function pairWithPrompts(records: readonly CheckpointRecord[], messages: readonly DatedMessage[]) {
  const prompts = messages.filter(({ role }) => role === 'user');
  const candidates = records.flatMap((record) =>
    prompts.flatMap((prompt) => {
      if (record.message !== null) return record.message === prompt.id ? { record, prompt, distance: 0 } : [];
      const gap = Math.abs(Date.parse(prompt.at) - Date.parse(record.at));
      if (gap > SAME_TEXT_GAP_MS) return [];
      if (record.words === promptHash(prompt.text)) return { record, prompt, distance: gap };
      return gap <= OTHER_TEXT_GAP_MS ? { record, prompt, distance: SAME_TEXT_GAP_MS + gap } : [];
    }),
  );
  const pairs = new Map<CheckpointRecord, DatedMessage>();
  const taken = new Set<DatedMessage>();
  for (const { record, prompt } of candidates.sort((a, b) => a.distance - b.distance)) {
    if (pairs.has(record) || taken.has(prompt)) continue;
    pairs.set(record, prompt);
    taken.add(prompt);
  }
  return pairs;
}
