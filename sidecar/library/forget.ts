import { readFile } from 'node:fs/promises';
import { titleOf } from '../conversations/titles';
import { worktreeOf } from '../core/worktrees';
import { eraseNote, type ErasedNote } from '../notes/erase-note';
import { findNote } from '../notes/note-storage';
import { handleOf } from '../notes/note-text';
import type { RuleFile } from '../protocol/kinds';
import type { Target } from '../protocol/method-schema';
import type { ForgetResult } from '../protocol/notes';
import { rulesWrittenIn } from '../recall/written-rules';
import { damageReports } from '../store/set-aside';
import type { Core } from '../core/core';
import type { Memory } from '../memory/memory';
import { isMovedNote } from './move';

/** Erases a note, with the other half of it if it was moved, and reports where else its words remain. */
export async function forget(core: Core, target: Target, memory: Memory, name: string): Promise<ForgetResult> {
  const halves: Remains[] = [];
  await forEachOtherHalf(core, target, memory, [name], async (other) => halves.push(await forgetIn(other, name)));
  const own = await forgetIn(memory, name);
  const all = [own, ...halves];
  const namesake = await core.targets.readAllScopes({ ...target, scope: undefined }, (memories) =>
    memories.find(({ store }) => findNote(store, name)?.state === 'active'),
  );
  return {
    name: own.name,
    scopes: halves.length > 0 ? ['project', 'user'] : [memory.scope],
    namesake: namesake?.scope,
    conversations: all.flatMap(({ conversations }) => conversations),
    notes: all.flatMap(({ notes }) => notes),
    writtenTo: await ruleFilesHolding(core, target, [name]),
    files: all.flatMap(({ files }) => files),
  };
}

/** The agents' instruction files in this worktree that any of these notes was written to. */
export async function ruleFilesHolding(core: Core, target: Target, names: string[]): Promise<RuleFile[]> {
  const root = (await worktreeOf(core, target))?.root;
  const handles = new Set(names.map(handleOf));
  const written = root === undefined ? [] : rulesWrittenIn(root);
  return [...new Set(written.filter(({ name }) => handles.has(name)).map(({ file }) => file))];
}

/**
 * Calls `work` for each other store that holds a half of any of these notes. Erase those halves first: once the named
 * note is gone, nothing links them. A note of user scope does not record its project, so every project is looked at.
 */
export async function forEachOtherHalf(
  { memories, projects }: Core,
  { db }: Target,
  own: Memory,
  names: string[],
  work: (other: Memory, names: string[]) => Promise<unknown>,
): Promise<void> {
  if (db !== undefined) return;
  const others = own.scope === 'user' ? projects.list().map(({ id }) => memories.ofProject(id)) : [memories.ofUser()];
  for (const address of others) {
    await memories.useExisting([address], async ([other]) => {
      if (!other) return;
      const [project, user] = own.scope === 'user' ? [other, own] : [own, other];
      const moved = names.filter((name) => isMovedNote(project.store, user.store, name));
      if (moved.length > 0) await work(other, moved);
    });
  }
}

type Remains = Omit<ForgetResult, 'scopes' | 'namesake' | 'writtenTo'>;

/** Erases a note from every snapshot, journal and recall log of one store. */
async function forgetIn(memory: Memory, name: string): Promise<Remains> {
  const { store, catalogue, traces } = memory;
  const erased = await traces.before([name], () => store.beginErasing(() => eraseEverywhere(memory, name)));
  await store.finishErasing();

  const titled: string[] = [];
  const conversations: ForgetResult['conversations'] = [];
  for (const conversation of catalogue.all()) {
    const { key, id, source, path } = conversation;
    const messages = [...((await catalogue.text?.read(key))?.values() ?? [])];
    if (isSource(erased, id) || messages.some(({ text, call }) => erased.isRepeatedIn(call?.command ?? text))) {
      const title = erased.sharesTermWith(conversation.title) ? '' : conversation.title;
      if (title !== conversation.title) titled.push(key);
      conversations.push({
        id,
        title: titleOf({ ...conversation, title }),
        source,
        path: path ?? undefined,
        copy: catalogue.text?.pathOf(key),
      });
    }
  }
  if (titled.length > 0) store.beginErasing(() => titled.forEach((key) => catalogue.update(key, 'title', '')));
  await store.finishErasing();
  // Damaged store files are binary, and are decoded loosely only to search them.
  const files: string[] = [];
  for (const { path } of damageReports(store.file))
    if (erased.isRepeatedIn(await readFile(path, 'utf8'))) files.push(path);
  return { name: erased.name, conversations, notes: erased.similarNotes, files };
}

/** Removes a note from the store, the recall logs and conversations' titles. Call it inside `Store.erase`. */
export function eraseEverywhere(
  { store, catalogue, erasureListeners, traces }: Memory,
  name: string,
  tombstoneId?: string,
): ErasedNote {
  const erased = eraseNote(store, name, tombstoneId, traces);
  // A listener that throws rolls the erasure back, so that forgetting can be tried again.
  for (const id of [erased.id, ...(erased.formerIds ?? [])]) {
    for (const listener of erasureListeners) listener.noteForgotten?.({ ...erased, id });
  }
  for (const { key, id, title } of catalogue.all()) {
    const isQuoted = erased.isRepeatedIn(title) || erased.isQuotedIn(title);
    if (isQuoted || (isSource(erased, id) && erased.sharesTermWith(title))) catalogue.update(key, 'title', '');
  }
  return erased;
}

function isSource({ sources }: ErasedNote, conversation: string): boolean {
  return sources.some((source) => source.conversation === conversation);
}
