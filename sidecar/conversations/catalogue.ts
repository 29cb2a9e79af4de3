/**
 * `conversations/` is the storage layer: the catalogue, the stored text, the ledger and the import of agents' transcripts.
 * The walker, recall and sync build on it, and it knows nothing of notes or clients. What a user does with a stored
 * conversation (show, search, clone, delete, continue in chat) is in `history/`, which sits above all of those.
 */
import { WaymarkError } from '../protocol/errors';
import type { Source } from '../protocol/kinds';
import type { Coverage } from '../protocol/projects';
import type { Store } from '../store/store';
import type { Message, Transcript } from '../transcripts/transcript';
import { barMessages, withoutDeleted } from './tombstones';
import { storedKeyOf } from './conversation-keys';
import { placeMissedMessages } from './missed-messages';
import { trackProgramTurns } from './program-turns';
import { recordReread } from './rereads';
import type { ConversationText } from './conversation-text';
import { earlierOf, MessageRows, type DatedMessage } from './message-rows';
import { cleanTitle, unlessForgotten } from './titles';

export type { DatedMessage };

/** A row of the `conversations` table. `replying`, `private` and `live` are 0 or 1. */
export interface Conversation {
  key: string;
  id: string;
  source: Source;
  title: string;
  path: string | null;
  firstAt: string;
  lastAt: string;
  replying: number;
  /** The key of the last message before the latest compaction. */
  compacted: string | null;
  private: number;
  /** Whether live walks may take its new turns. */
  live: number;
  /** The seat name of the model that answered in `@waymark`. */
  model: string | null;
  waited: string | null;
}

type Column = 'live' | 'model' | 'waited' | 'title' | 'last_at' | 'replying';

const SELECT_CONVERSATIONS = `SELECT key, id, source, title, path, first_at AS firstAt, last_at AS lastAt, replying, compacted,
  private, live, model, waited FROM conversations`;

/** The conversations in a store, and their messages. `text` is absent for a standalone store file, which keeps none. */
export class Catalogue {
  private countsBySource?: Coverage['agents'];
  private readonly messageRows: MessageRows;

  constructor(
    private readonly store: Store,
    readonly text?: ConversationText,
    /** Whether `WAYMARK=off` keeps out the conversation with this id. */
    private readonly isOff: (id: string) => boolean = () => false,
    /** Called when a conversation becomes private, to remove its text from other places such as the recall log. */
    private readonly onPrivate?: (conversation: Conversation) => void,
    /** Whether a text gives away something that the person had forgotten. */
    private readonly quotesForgotten: (text: string) => boolean = () => false,
  ) {
    this.messageRows = new MessageRows(store, text);
    store.onCommit(() => (this.countsBySource = undefined));
  }

  /** Oldest first. */
  all(): Conversation[] {
    return this.store.all<Conversation>(`${SELECT_CONVERSATIONS} ORDER BY last_at, first_at, id`);
  }

  count(): number {
    return this.store.count('SELECT count(*) FROM conversations');
  }

  bySource(): Coverage['agents'] {
    return (this.countsBySource ??= this.store.all<Coverage['agents'][number]>(
      `SELECT source AS agent, count(*) AS conversations, min(first_at) AS "from", max(last_at) AS "to"
       FROM conversations GROUP BY source`,
    ));
  }

  get(key: string): Conversation | undefined {
    return this.store.all<Conversation>(`${SELECT_CONVERSATIONS} WHERE key = ?`, [key])[0];
  }

  /** Finds a conversation by key, id, id prefix or transcript path. Throws unless exactly one matches. */
  resolve(name: string): Conversation {
    const byKey = this.get(name);
    if (byKey) return byKey;
    const all = this.all();
    const exact = all.filter(({ id, path }) => id === name || path === name);
    const [found, ...others] = exact.length > 0 ? exact : all.filter(({ id }) => id.startsWith(name));
    if (found && others.length === 0) return found;
    const problem = found
      ? `Several conversations match "${name}". Give more of the id, or the file`
      : `No conversation matches "${name}"`;
    throw new WaymarkError(found ? 'bad-usage' : 'not-found', `${problem}.`, { action: 'list-conversations' });
  }

  /** The other conversations that share a message with one. */
  forksOf(key: string): Conversation[] {
    const sql = `${SELECT_CONVERSATIONS} WHERE key != ?1 AND key IN (
      SELECT conversation FROM messages WHERE key IN (SELECT key FROM messages WHERE conversation = ?1))`;
    return this.store.all<Conversation>(sql, [key]);
  }

  /** The part of a transcript that `save` would store. Undefined for a conversation that is deleted or kept out. */
  storablePart(transcript: Transcript, path?: string): Transcript | undefined {
    const key = storedKeyOf(this.store, transcript, path);
    return this.keepOutIfOff(transcript, key) ? undefined : withoutDeleted(this.store, transcript, key);
  }

  /** What was stored before the conversation was resumed under `WAYMARK=off` stays, and becomes private. */
  private keepOutIfOff({ id, messages }: Transcript, key: string): boolean {
    if (!this.isOff(id)) return false;
    barMessages(this.store, key, messages);
    this.setPrivate(key, true);
    return true;
  }

  /**
   * Stores what is new or changed in a transcript, and returns the conversation's key. Messages that have left the
   * file are kept. The text is on disk before the catalogue refers to it.
   *
   * An undated message gets the time at which it is read, and no message is dated later than that. The exception is a
   * conversation whose last stored message predates `onSince`, when memory was turned on: its undated turns, except
   * the latest, may have been said while memory was off, so they keep that earlier date.
   */
  save(transcript: Transcript, path?: string, onSince = ''): { key: string; changed: boolean } {
    const key = storedKeyOf(this.store, transcript, path);
    if (this.keepOutIfOff(transcript, key))
      throw new WaymarkError('private-conversation', 'This conversation ran with WAYMARK=off, so it is not stored.');
    const admitted = withoutDeleted(this.store, transcript, key);
    if (!admitted) throw new WaymarkError('forbidden', 'This conversation was deleted, so it is not imported again.');
    const firstDate = admitted.messages.find((message) => message.at)?.at;
    return this.store.transact(() => {
      const { changed, latest, before } = this.messageRows.save(key, admitted.messages, onSince, path);
      placeMissedMessages(this.store, key, admitted, before);
      recordReread(this.store, key, changed, before);
      trackProgramTurns(this.store, key, admitted.messages);
      this.saveConversationRow(key, admitted, path, earlierOf(firstDate ?? latest, latest), latest);
      return { key, changed: changed.length > 0 };
    });
  }

  /** Appends a turn from outside the conversation's own transcript. False if the conversation does not exist. */
  appendTurn(key: string, { messages, replying }: Transcript): boolean {
    if (!this.get(key)) return false;
    this.store.transact(() => {
      this.update(key, 'last_at', this.messageRows.save(key, messages).latest);
      this.update(key, 'replying', Number(replying));
    });
    return true;
  }

  /** Sets a title that was cut afresh from a conversation's messages. */
  retitle(key: string, title: string, messages: readonly Message[]): void {
    this.update(key, 'title', unlessForgotten(title, messages, this.quotesForgotten));
  }

  rename(key: string, title: string): void {
    this.update(key, 'title', cleanTitle(title));
  }

  /** The flag is set before `onPrivate` runs, so that it holds even if that cleanup fails. */
  setPrivate(key: string, isPrivate: boolean): void {
    this.store.run('UPDATE conversations SET private = ?1 WHERE key = ?2 AND private != ?1', [isPrivate, key]);
    const conversation = isPrivate && this.get(key);
    if (conversation) this.onPrivate?.(conversation);
  }

  /** A conversation's messages in order, from its stored text or else from the transcript at hand. */
  messages(key: string, transcript?: Transcript): Promise<DatedMessage[]> {
    return this.messageRows.read(key, transcript);
  }

  update(key: string, column: Column, value: string | number | null): void {
    this.store.run(`UPDATE conversations SET ${column} = ?1 WHERE key = ?2 AND ${column} IS NOT ?1`, [value, key]);
  }

  private saveConversationRow(
    key: string,
    transcript: Transcript,
    path: string | undefined,
    firstAt: string,
    lastAt: string,
  ): void {
    const { id, source, title, messages, cwd, branch, replying } = transcript;
    const compacted = messages[transcript.compacted - 1]?.key;
    this.store.run(
      `INSERT INTO conversations (key, id, source, title, cwd, branch, first_at, path, last_at, replying, compacted)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?8, ?9, ?10, ?11)
       ON CONFLICT DO UPDATE SET path = ?8, last_at = ?9, replying = ?10, compacted = ?11
       WHERE (path, last_at, replying, compacted) IS NOT (?8, ?9, ?10, ?11)`,
      [
        key,
        id,
        source,
        this.text && !this.get(key) ? unlessForgotten(title, messages, this.quotesForgotten) : '',
        cwd,
        branch,
        firstAt,
        path,
        lastAt,
        replying,
        compacted,
      ],
    );
  }
}
