import { Catalogue } from '../conversations/catalogue';
import { Copies } from '../conversations/copies';
import { Ledger } from '../conversations/ledger';
import { ConversationText } from '../conversations/text';
import type { Scope } from '../protocol/table';
import { NoteIndex } from '../ranking/note-index';
import type { RecallLogs } from '../recall/log';
import type { Store } from '../store/store';
import { dropRecalls } from '../recall/conversation-recalls';

/** One open store of notes, with all that is built on it. */
export interface Memory {
  /** The project's id, `user`, or a store file's path. */
  id: string;
  scope: Scope;
  store: Store;
  index: NoteIndex;
  catalogue: Catalogue;
  copies: Copies;
  ledger: Ledger;
  /** Every recall log of this home. Any of them may quote a note of this store. */
  recalls?: RecallLogs;
  /** The project's folders on this machine. */
  folders?: () => string[];
}

interface Surroundings extends Pick<Memory, 'recalls' | 'folders'> {
  /** Without it, no conversation text is kept. */
  textFolder?: string;
}

export function createMemory(id: string, scope: Scope, store: Store, surroundings: Surroundings = {}): Memory {
  const { textFolder, recalls, folders } = surroundings;
  const text = textFolder === undefined ? undefined : new ConversationText(textFolder);
  const catalogue = new Catalogue(store, text, (conversation) => dropRecalls(recalls?.of(id), conversation));
  const [index, copies, ledger] = [new NoteIndex(store), new Copies(store, catalogue), new Ledger(store)];
  return { id, scope, store, index, catalogue, copies, ledger, recalls, folders };
}
