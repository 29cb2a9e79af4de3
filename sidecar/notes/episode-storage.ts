/** Saves, finds and removes episodes: the notes that each tell one piece of past work. */

import type { Applies, Note, RepositoryState } from '../protocol/notes';
import type { Store } from '../store/store';
import { formatEpisode, parseEpisode, type Episode } from '../text/episode-text';
import { cuesFrom } from './cues';
import { MAX_FILES_PER_NOTE } from './file-hashes';
import { Forgotten } from './forgotten';
import { addVersion, ensureNote, findNote, notesWhere } from './note-storage';
import { cleanApplies, cleanNoteText } from './note-text';
import type { WalkOrigin } from './save-walker-note';
import { nameHash, tombstonesOf } from './tombstones';
import { amongVersions } from './trace-finder';

/** An episode is found by the words of its request and its report, so it keeps more of them than a note. */
const MAX_CUES_CHARS = 2400;
const UNTITLED = 'A piece of work';

export interface EpisodeDraft extends Pick<RepositoryState, 'hashes'> {
  name: string;
  title: string;
  episode: Episode;
  files: string[];
  applies?: Applies;
  cueTexts: string[];
}

/** Leaves alone an episode that was forgotten, put away or rewritten, and one that already reads the same. */
export function saveEpisode(store: Store, draft: EpisodeDraft, { source, ...origin }: WalkOrigin): void {
  const earlier = findNote(store, draft.name);
  if (earlier ? !isOpenToWalker(earlier) : tombstonesOf(store, nameHash(draft.name)).length > 0) return;
  const forgotten = new Forgotten(store);
  const allowed = (text: string) => forgotten.hideIn(text, [source], '');
  const text = cleanNoteText(formatEpisode(mapProse(draft.episode, allowed)), allowed(draft.title) || UNTITLED);
  if (earlier?.body === text.body && earlier.sources[0]?.messages.length === source.messages.length) return;
  addVersion(store, earlier?.id ?? ensureNote(store, draft.name), {
    ...text,
    ...origin,
    kind: 'episode',
    author: 'walker',
    state: 'active',
    parent: earlier?.version,
    cues: cuesFrom(draft.cueTexts.map(allowed), MAX_CUES_CHARS),
    files: draft.files.slice(0, MAX_FILES_PER_NOTE),
    hashes: draft.hashes,
    applies: draft.applies && cleanApplies(draft.applies),
    sources: [source],
  });
}

/** Records what a later conversation said of an episode. It keeps the date of the work. */
export function markDeadEnd(
  store: Store,
  name: string,
  ending: Pick<Episode, 'outcome' | 'evidence'>,
  { walk, said }: WalkOrigin,
): void {
  const note = findNote(store, name);
  const episode = note && parseEpisode(note.body);
  if (!episode || !isOpenToWalker(note)) return;
  addVersion(store, note.id, {
    ...note,
    body: formatEpisode({ ...episode, ...ending, left: '' }),
    parent: note.version,
    walk,
    said,
  });
}

const isOpenToWalker = ({ author, state }: Note) => author === 'walker' && state === 'active';

export function mapProse(episode: Episode, change: (text: string) => string): Episode {
  const { asked, account, left, evidence } = episode;
  return { ...episode, asked: change(asked), account: change(account), left: change(left), evidence: change(evidence) };
}

/** Takes the sentences that repeat a forgotten note out of every version of every episode. */
export function redactEpisodes(store: Store, isForgotten: (sentence: string) => boolean, suspects?: string[]): void {
  const [among, params] = amongVersions(suspects);
  const allowed = (text: string) =>
    text
      .split(/(?<=[.!?])\s/)
      .filter((sentence) => !isForgotten(sentence))
      .join(' ');
  type Row = Record<'id' | 'body' | 'description', string>;
  for (const { id, body, description } of store.all<Row>(
    `SELECT id, body, description FROM versions WHERE kind = 'episode' AND ${among}`,
    params,
  )) {
    const episode = isForgotten(`${description} ${body}`) && parseEpisode(body);
    const kept = episode && {
      body: formatEpisode(mapProse(episode, allowed)),
      description: allowed(description) || UNTITLED,
    };
    if (kept && (kept.body !== body || kept.description !== description))
      store.run('UPDATE versions SET body = ?, description = ? WHERE id = ?', [kept.body, kept.description, id]);
  }
}

export function countEpisodes(store: Store): number {
  return store.count(
    `SELECT count(*) FROM versions JOIN notes ON notes.id = note AND version = versions.id WHERE kind = 'episode' AND state = 'active'`,
  );
}

/** Latest first, without the cures of commands. With no branch given, or none recorded, any branch will do. */
export function latestWork(store: Store, branch: string | undefined, limit: number): Note[] {
  const condition = `kind = 'episode' AND state = 'active' AND applies IS NULL AND coalesce(branch = ?, 1)
    ORDER BY date DESC, versions.id DESC LIMIT ?`;
  return notesWhere(store, condition, [branch, limit]);
}
