import { join } from 'node:path';
import { addVersion, ensureNote } from '../../sidecar/notes/note-storage';
import { NoteIndex } from '../../sidecar/ranking/lexical/note-index';
import { ActiveEmbedder } from '../../sidecar/ranking/vectors/active-embedder';
import { EmbeddingService } from '../../sidecar/ranking/vectors/embedding-service';
import { MEMORY_FORMAT } from '../../sidecar/store/memory-format';
import { openStore } from '../../sidecar/store/open';
import { terms } from '../../sidecar/text/words';

const NOTES_PER_TRANSACTION = 5000;

/** Adds notes, or new versions of them. Only `name` and `body` are needed. */
export function putNotes(store, notes) {
  for (let start = 0; start < notes.length; start += NOTES_PER_TRANSACTION) {
    store.transact(() => {
      for (const { name, conversation, ...note } of notes.slice(start, start + NOTES_PER_TRANSACTION)) {
        addVersion(store, ensureNote(store, name), {
          ...{ kind: 'fact', author: 'walker', state: 'active', date: '2026-01-05T10:00:00.000Z', cues: '', files: [] },
          description: note.body.slice(0, 200),
          sources: conversation ? [{ conversation, messages: [] }] : [],
          ...note,
        });
      }
    });
  }
}

/** A real store in a folder, with its index. */
export async function openIndexedStore(folder, notes = []) {
  const store = await openStore(join(folder, 'store.sqlite'), MEMORY_FORMAT);
  const indexed = { scope: 'project' as const, store, index: new NoteIndex(store) };
  putNotes(store, notes);
  if (notes.length > 0) await indexed.index.ready();
  return indexed;
}

/** A stand-in for a text's embedding, in which each term moves four dimensions. */
export function wordVector(text, dimensions) {
  const vector = new Float32Array(dimensions);
  for (const term of terms(text)) {
    let hash = 0;
    for (let at = 0; at < term.length; at++) hash = Math.imul(hash ^ term.charCodeAt(at), 16_777_619);
    for (let moved = 0; moved < 4; moved++) {
      hash = Math.imul(hash, 1_664_525) + 1_013_904_223;
      vector[(hash >>> 12) % dimensions] += hash & 2048 ? 1 : -1;
    }
  }
  return vector;
}

export const wordModel = (dimensions) => ({
  identity: 'words',
  textsPerCall: 5000,
  embed: async (texts) => texts.map((text) => wordVector(text, dimensions)),
  close() {},
});

/** Embedding by a given model, or by none, with no background work. */
export function embeddingWith(model = undefined) {
  const named = model && { stamp: model.identity, open: () => model };
  return new EmbeddingService(
    new ActiveEmbedder(
      () => named,
      Date.now,
      () => {},
    ),
    async () => {},
  );
}
