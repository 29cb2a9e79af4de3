import { Catalogue, type Conversation } from '../conversations/catalogue';
import { TranscriptImporter } from '../conversations/transcript-importer';
import { Ledger } from '../conversations/ledger';
import { ConversationText } from '../conversations/conversation-text';
import { ConversationIndex } from '../conversations/search-index/conversation-index';
import type { ErasedNote } from '../notes/erase-note';
import { setEpisodesHidden } from '../notes/withdraw-versions';
import { Forgotten } from '../notes/forgotten';
import { type Quote, TraceFinder } from '../notes/trace-finder';
import type { Scope } from '../protocol/method-schema';
import { NoteIndex } from '../ranking/lexical/note-index';
import type { Store } from '../store/store';
import type { KnownSecrets } from '../text/known-secrets';

/** For a feature that keeps quotes outside the store and must erase them too. A throw rolls the erasure back. */
export interface ErasureListener {
  /** The texts that `noteForgotten` would test, so that they can be read beforehand, in slices. */
  quotes?(): Iterable<Quote>;
  noteForgotten?(erased: ErasedNote): void;
  /** A store of an earlier release is being scrubbed again, and held these secrets. */
  secretsFound?(storeId: string, known: KnownSecrets): void;
  /** The conversation is being deleted or marked private. */
  conversationWithdrawn?(storeId: string, conversation: Conversation): void;
}

/** One open store, with its search index, its conversation catalogue and the walker's ledger. */
export interface Memory {
  /** The project's id, `user`, or a store file's path. */
  id: string;
  scope: Scope;
  store: Store;
  index: NoteIndex;
  episodeIndex: NoteIndex;
  conversationIndex: ConversationIndex;
  catalogue: Catalogue;
  copies: TranscriptImporter;
  ledger: Ledger;
  traces: TraceFinder;
  erasureListeners: readonly ErasureListener[];
  /** The project's folders on this machine. */
  folders?: () => string[];
}

export interface MemorySurroundings extends Partial<Pick<Memory, 'erasureListeners' | 'folders'>> {
  /** Without it, no conversation text is kept. */
  textFolder?: string;
  /** Whether `WAYMARK=off` keeps out the conversation with this id. */
  isOff?: (id: string) => boolean;
}

export function createMemory(id: string, scope: Scope, store: Store, surroundings: MemorySurroundings = {}): Memory {
  const { textFolder, erasureListeners = [], folders, isOff = () => false } = surroundings;
  const text = textFolder === undefined ? undefined : new ConversationText(textFolder);
  const onPrivate = (conversation: Conversation) => {
    conversationIndex.withdraw([conversation, ...catalogue.forksOf(conversation.key)].map(({ key }) => key));
    setEpisodesHidden(store, conversation.key, true);
    for (const listener of erasureListeners) listener.conversationWithdrawn?.(id, conversation);
  };
  const quotesForgotten = (said: string) => new Forgotten(store).hideIn(said, []) !== said;
  const catalogue: Catalogue = new Catalogue(store, text, isOff, onPrivate, quotesForgotten);
  const [index, copies, ledger] = [new NoteIndex(store), new TranscriptImporter(store, catalogue), new Ledger(store)];
  const episodeIndex = new NoteIndex(store, 'episodes');
  const conversationIndex = new ConversationIndex(store, catalogue);
  return {
    id,
    scope,
    store,
    index,
    episodeIndex,
    conversationIndex,
    catalogue,
    copies,
    ledger,
    traces: new TraceFinder(store, () => erasureListeners.map((listener) => listener.quotes?.() ?? [])),
    erasureListeners,
    folders,
  };
}
