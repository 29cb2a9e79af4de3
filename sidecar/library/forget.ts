import { readFile } from 'node:fs/promises';
import { titleOf } from '../conversations/catalogue';
import { eraseNote, type ErasedNote } from '../notes/erase-note';
import type { ForgetResult } from '../protocol/notes';
import { damageReports } from '../store/set-aside';
import type { Memory } from '../memory/memory';

/** Erases a note from every snapshot, journal and recall log, and reports where else its words remain. */
export async function forget(memory: Memory, name: string): Promise<ForgetResult> {
  const { store, catalogue } = memory;
  const erased = store.erase(() => eraseEverywhere(memory, name));

  const conversations: ForgetResult['conversations'] = [];
  for (const conversation of catalogue.all()) {
    const { key, id, source, path } = conversation;
    const messages = [...((await catalogue.text?.read(key))?.values() ?? [])];
    if (isSource(erased, id) || messages.some(({ text, call }) => erased.isRepeatedIn(call?.command ?? text))) {
      conversations.push({
        id,
        title: titleOf(conversation),
        source,
        path: path ?? undefined,
        copy: catalogue.text?.pathOf(key),
      });
    }
  }
  // Damaged store files are binary, and are decoded loosely only to search them.
  const files: string[] = [];
  for (const { path } of damageReports(store.file))
    if (erased.isRepeatedIn(await readFile(path, 'utf8'))) files.push(path);
  return { name: erased.name, conversations, notes: erased.similarNotes, files };
}

/** Removes a note from the store, the recall logs and its conversations' titles. Call it inside `Store.erase`. */
export function eraseEverywhere(
  { store, catalogue, erasureListeners }: Memory,
  name: string,
  tombstoneId?: string,
): ErasedNote {
  const erased = eraseNote(store, name, tombstoneId);
  // A listener that throws rolls the erasure back, so that forgetting can be tried again.
  for (const id of [erased.id, ...(erased.formerIds ?? [])]) {
    for (const listener of erasureListeners) listener.noteForgotten?.({ ...erased, id });
  }
  for (const { key, id, title } of catalogue.all()) {
    if (isSource(erased, id) && erased.sharesTermWith(title)) catalogue.update(key, 'title', '');
  }
  return erased;
}

function isSource({ sources }: ErasedNote, conversation: string): boolean {
  return sources.some((source) => source.conversation === conversation);
}
