/**
 * `conversations/` is the storage layer: the catalogue, the stored text, the ledger and the import of agents' transcripts.
 * The walker, recall and sync build on it, and it knows nothing of notes or clients. What a user does with a stored
 * conversation (show, search, clone, delete, continue in chat) is in `history/`, which sits above all of those.
 */
import type { ConversationInfo } from '../protocol/conversations';
import { WaymarkError } from '../protocol/errors';
import { LONGEST_TITLE_CHARS } from '../protocol/history';
import type { Source } from '../protocol/kinds';
import type { Coverage } from '../protocol/projects';
import type { Store } from '../store/store';
import { scrub } from '../text/scrub';
import type { Message, Transcript } from '../transcripts/transcript';
import { barMessages, withoutDeleted } from './tombstones';
import { storedKeyOf } from './conversation-keys';
import { believableDates } from './future-dates';
import type { Ledger } from './ledger';
import { placeMissedMessages } from './missed-messages';
import { trackProgramTurns } from './program-turns';
import { recordReread } from './rereads';
import { checksumOf, type ConversationText } from './conversation-text';

/** A message with the date that the catalogue gave it. */
export type DatedMessage = Message & { at: string };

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

const earlierOf = (a: string, b: string) => (a < b ? a : b);

/** The conversations in a store, and their messages. `text` is absent for a standalone store file, which keeps none. */
export class Catalogue {
  private countsBySource?: Coverage['agents'];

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
      const { changed, latest, before } = this.saveMessages(key, admitted.messages, onSince, path);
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
      this.update(key, 'last_at', this.saveMessages(key, messages).latest);
      this.update(key, 'replying', Number(replying));
    });
    return true;
  }

  /** Sets a title that was cut afresh from a conversation's messages. */
  retitle(key: string, title: string, messages: readonly Message[]): void {
    this.update(key, 'title', this.unlessForgotten(title, messages));
  }

  rename(key: string, title: string): void {
    const line = scrub(title)
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .trim()
      .toWellFormed();
    if (line === '' || line.length > LONGEST_TITLE_CHARS)
      throw new WaymarkError('bad-usage', `Give a title of 1 to ${LONGEST_TITLE_CHARS} characters.`);
    this.update(key, 'title', line);
  }

  /** The flag is set before `onPrivate` runs, so that it holds even if that cleanup fails. */
  setPrivate(key: string, isPrivate: boolean): void {
    this.store.run('UPDATE conversations SET private = ?1 WHERE key = ?2 AND private != ?1', [isPrivate, key]);
    const conversation = isPrivate && this.get(key);
    if (conversation) this.onPrivate?.(conversation);
  }

  private saveMessages(key: string, messages: readonly Message[], onSince = '', path?: string) {
    const rows = this.store.all<{ key: string; digest: string; at: string; position: number }>(
      'SELECT key, digest, at, position FROM messages WHERE conversation = ? ORDER BY position',
      [key],
    );
    const known = new Map(rows.map((row) => [row.key, row]));
    const changedMessages = messages
      .map((message) => {
        const json = JSON.stringify(message);
        return { message, json, digest: checksumOf(json) };
      })
      .filter(({ message, digest }) => known.get(message.key)?.digest !== digest);
    if (changedMessages.length > 0)
      this.text?.append(
        key,
        changedMessages.map(({ json }) => json),
      );

    const corrected = believableDates(messages, path);
    const dateOf = (message?: Message) => message && (corrected.get(message.key) ?? message.at);
    const firstDate = dateOf(messages.find((message) => message.at));
    let position = rows.at(-1)?.position ?? 0;
    const readAt = new Date().toISOString();
    let latest = earlierOf(rows.at(-1)?.at ?? firstDate ?? '', readAt);
    this.store.transact(() => {
      const firstRecent =
        latest !== '' && latest < onSince ? changedMessages.findLastIndex(({ message }) => message.role === 'user') : 0;
      for (const [index, { message, digest }] of changedMessages.entries()) {
        // Clocks step backwards within a file, so order in the file decides which of two messages is the later.
        const messageAt = dateOf(message) ?? (firstDate || index < firstRecent ? latest : readAt);
        if (messageAt > latest) latest = earlierOf(messageAt, readAt);
        this.store.run('INSERT INTO messages VALUES (?, ?, ?, ?, ?5, ?6) ON CONFLICT DO UPDATE SET digest = ?5', [
          key,
          message.key,
          ++position,
          latest,
          digest,
          message.role,
        ]);
      }
    });
    return { changed: changedMessages.map(({ message }) => message), latest, before: [...known.keys()] };
  }

  /**
   * A conversation's messages in order, from its stored text or else from the transcript at hand. A resume can rewrite
   * timestamps, so each message has the earliest date that any conversation gives it.
   */
  async messages(key: string, transcript?: Transcript): Promise<DatedMessage[]> {
    const rows = this.store.all<{ key: string; at: string }>(
      `SELECT key, (SELECT min(at) FROM messages WHERE key = own.key) AS at
       FROM messages AS own WHERE conversation = ? ORDER BY position`,
      [key],
    );
    const texts =
      (await this.text?.read(key)) ?? new Map(transcript?.messages.map((message) => [message.key, message]));
    const lost = this.text ? rows.filter((row) => !texts.has(row.key)) : [];
    // A conversation that was deleted while its text was being read is not damaged.
    if (!this.get(key)) return [];
    if (lost.length > 0) throw this.dropLostMessages(key, lost);
    return rows.flatMap(({ key: messageKey, at }) => {
      const message = texts.get(messageKey);
      return message ? [{ ...message, at }] : [];
    });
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
    const { id, source, cwd, branch, replying } = transcript;
    const compacted = transcript.messages[transcript.compacted - 1]?.key;
    this.store.run(
      `INSERT INTO conversations (key, id, source, title, cwd, branch, first_at, path, last_at, replying, compacted)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?8, ?9, ?10, ?11)
       ON CONFLICT DO UPDATE SET path = ?8, last_at = ?9, replying = ?10, compacted = ?11
       WHERE (path, last_at, replying, compacted) IS NOT (?8, ?9, ?10, ?11)`,
      [
        key,
        id,
        source,
        this.text ? this.firstTitle(key, transcript) : '',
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

  private firstTitle(key: string, { title, messages }: Transcript): string {
    return this.get(key) ? title : this.unlessForgotten(title, messages);
  }

  /** A title is mostly cut from the opening prompt, so the sentences that it begins are checked whole. */
  private unlessForgotten(title: string, messages: readonly Message[]): string {
    const prompt = messages.find(({ role }) => role === 'user')?.text ?? '';
    const [opening = ''] = new RegExp(`^.{0,${title.length}}[^.!?\\n]{0,500}`, 's').exec(prompt) ?? [];
    return this.quotesForgotten(`${title}\n${opening}`) ? '' : title;
  }

  /** Drops the rows of messages whose text is lost, so that the next import stores them again. Returns the error to throw. */
  private dropLostMessages(key: string, lost: { key: string }[]): WaymarkError {
    this.store.transact(() => {
      for (const row of lost) this.store.run('DELETE FROM messages WHERE conversation = ? AND key = ?', [key, row.key]);
      this.store.run('DELETE FROM transcripts WHERE conversation = ?', [key]);
    });
    return new WaymarkError(
      'store-damaged',
      `${lost.length} messages are damaged or missing in ${this.text?.pathOf(key) ?? key}. ` +
        'Ingest again to copy them afresh from the transcript.',
    );
  }
}

/** Newest first. */
export function listConversations({ catalogue, ledger }: { catalogue: Catalogue; ledger: Ledger }): ConversationInfo[] {
  const owed = ledger.owed();
  return catalogue
    .all()
    .map((one) => conversationInfo(one, owed.has(one.key)))
    .reverse();
}

export function conversationInfo(conversation: Conversation, owed: boolean): ConversationInfo {
  const { key, id, source, lastAt, path } = conversation;
  return {
    key,
    id,
    title: titleOf(conversation),
    source,
    date: lastAt,
    owed,
    private: conversation.private === 1,
    path: path ?? undefined,
  };
}

export function titleOf({ title, firstAt }: Pick<Conversation, 'title' | 'firstAt'>): string {
  return title || `Conversation of ${firstAt.slice(0, 10)}`;
}
