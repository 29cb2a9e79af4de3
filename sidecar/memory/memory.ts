import { Catalogue } from '../conversations/catalogue';
import { Copies } from '../conversations/copies';
import { Ledger } from '../conversations/ledger';
import { ConversationText } from '../conversations/text';
import type { Scope } from '../protocol/table';
import { NoteIndex } from '../recall/note-index';
import type { RecallLogs } from '../recall/log';
import type { Store } from '../store/store';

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

/** Without a folder for it, no conversation text is kept. */
export function createMemory(id: string, scope: Scope, store: Store, textFolder?: string): Memory {
  const catalogue = new Catalogue(store, textFolder === undefined ? undefined : new ConversationText(textFolder));
  const copies = new Copies(store, catalogue);
  return { id, scope, store, index: new NoteIndex(store), catalogue, copies, ledger: new Ledger(store) };
}
