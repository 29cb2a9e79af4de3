/** The person's answers to the review list. A rule is given from the moment it is filed, whatever they answer later. */
import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import type { Core } from '../core/core';
import { worktreeOf } from '../core/worktrees';
import type { Memory } from '../memory/memory';
import type { Worktree } from '../memory/worktree';
import { cuesFrom, mergeCues } from '../notes/cues';
import { findNote } from '../notes/note-storage';
import { cleanApplies, MAX_APPLIES_TO, NAME_LIMIT_CHARS, sameWords } from '../notes/note-text';
import { pin, reject, remember, saveAsUser } from '../notes/save-carve';
import { WaymarkError } from '../protocol/errors';
import type { Target } from '../protocol/method-schema';
import type { Note } from '../protocol/notes';
import { isPersonsRule } from '../recall/block';
import { appliesToAnyTask, standingNotes } from '../recall/standing-notes';
import type { Store } from '../store/store';

const GLOB = /[*?[{]/;

/** The standing rules that the person has not yet seen in their present words. */
export function newRules(memory: Memory): Note[] {
  const kept = memory.store.all<{ note: string; body: string }>(
    'SELECT note, body FROM kept_versions CROSS JOIN versions ON versions.id = version',
  );
  const wasKept = ({ id, body }: Note) => kept.some((one) => one.note === id && sameWords(one.body, body));
  return standingNotes([memory], 'all').filter((note) => note.author !== 'user' && !note.pinned && !wasKept(note));
}

/** The active note of this name in the first of the stores that has one. */
export function requireRule(memories: readonly Memory[], name: string): { memory: Memory; note: Note } {
  for (const memory of memories) {
    const note = findNote(memory.store, name);
    if (note?.state === 'active' && note.kind !== 'episode') return { memory, note };
  }
  throw new WaymarkError('not-found', `There is no rule named "${name}". Nothing was changed.`, {
    action: 'review-rules',
  });
}

/** Answers for all of the rules, or for none if a name is wrong. */
export function answerRules(core: Core, target: Target, names: string[], answer: (store: Store, note: Note) => Note) {
  return core.targets.readAllScopes(target, (memories) => {
    const rules = new Map(names.map((name) => requireRule(memories, name)).map((rule) => [rule.note.id, rule]));
    const answerIn = (own: Memory) =>
      [...rules.values()].flatMap(({ memory, note }) => (memory === own ? answer(own.store, note) : []));
    return { notes: memories.flatMap((memory) => memory.store.transact(() => answerIn(memory))) };
  });
}

/**
 * The walker may go on updating a rule that is kept, which then comes up for review again. One that was given only as a
 * record, such as an agent's, becomes the person's own, so that a model is told to follow it.
 */
export function keepRule(store: Store, note: Note): Note {
  if (note.author !== 'user' && appliesToAnyTask(note) && !note.disputed && !isPersonsRule(note))
    return saveAsUser(store, note, note);
  store.run('INSERT OR IGNORE INTO kept_versions VALUES (?)', [note.version]);
  return note;
}

export const dropRule = (store: Store, note: Note) => reject(store, note.name, 'Dropped in review.');

/** Only the words change, so a rule that held on every branch still does. */
export function editRule(core: Core, target: Target, name: string, body: string): Promise<Note> {
  return core.targets.readAllScopes(target, (memories) => {
    const { memory, note } = requireRule(memories, name);
    return remember(memory.store, { name, body, branch: note.branch, commit: note.commit });
  });
}

export async function narrowRule(core: Core, target: Target, name: string, paths: string[]): Promise<Note> {
  const worktree = await worktreeOf(core, target);
  return core.targets.readAllScopes(target, (memories) => {
    const { memory, note } = requireRule(memories, name);
    const to = [...new Set(paths.map((path) => projectPattern(worktree, path)))];
    if (to.length > MAX_APPLIES_TO || to.some(({ length }) => length > NAME_LIMIT_CHARS)) {
      const limit = `${MAX_APPLIES_TO} paths at most, of up to ${NAME_LIMIT_CHARS} characters`;
      throw new WaymarkError('bad-input', `A rule applies to ${limit}. Name a folder or a pattern such as src/*.sql.`);
    }
    const applies = cleanApplies({ when: 'files', to });
    const cues = mergeCues(cuesFrom(applies.to), note.cues);
    return memory.store.transact(() => {
      // A pin would keep it in the briefing.
      pin(memory.store, name, false);
      return saveAsUser(memory.store, note, { ...note, applies, cues });
    });
  });
}

/** A path or a glob from the top of the worktree. A mistyped path is refused, since the rule would never be given. */
function projectPattern(worktree: Worktree | undefined, typed: string): string {
  if (GLOB.test(typed) && !worktree && !isAbsolute(typed)) return typed;
  const path = worktree?.pathOf(typed);
  if (!worktree || path === undefined)
    throw new WaymarkError(
      'bad-input',
      `${typed} is not inside this project. Name a file, a folder or a pattern in it.`,
    );
  if (!GLOB.test(path) && !existsSync(join(worktree.root, path)))
    throw new WaymarkError('not-found', `${typed} does not exist. Check the path, or give a pattern such as *.sql.`);
  return path;
}
