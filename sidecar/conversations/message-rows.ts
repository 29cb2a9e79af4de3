import { WaymarkError } from '../protocol/errors';
import type { Store } from '../store/store';
import type { Message, Transcript } from '../transcripts/transcript';
import { checksumOf, type ConversationText } from './conversation-text';
import { believableDates } from './future-dates';

/** A message with the date that the catalogue gave it. */
export type DatedMessage = Message & { at: string };

export const earlierOf = (a: string, b: string) => (a < b ? a : b);

/** Keeps the `messages` table, which orders and dates each conversation's messages, in step with their stored text. */
export class MessageRows {
  constructor(
    private readonly store: Store,
    private readonly text?: ConversationText,
  ) {}

  /** Stores the messages that are new or changed. `before` has the keys that were stored already. */
  save(key: string, messages: readonly Message[], onSince = '', path?: string) {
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

  /** A resume can rewrite timestamps, so each message has the earliest date that any conversation gives it. */
  async read(key: string, transcript?: Transcript): Promise<DatedMessage[]> {
    const rows = this.store.all<{ key: string; at: string }>(
      `SELECT key, (SELECT min(at) FROM messages WHERE key = own.key) AS at
       FROM messages AS own WHERE conversation = ? ORDER BY position`,
      [key],
    );
    const texts =
      (await this.text?.read(key)) ?? new Map(transcript?.messages.map((message) => [message.key, message]));
    const lost = this.text ? rows.filter((row) => !texts.has(row.key)) : [];
    // A conversation that was deleted while its text was being read is not damaged.
    if (this.store.count('SELECT 1 FROM conversations WHERE key = ?', [key]) === 0) return [];
    if (lost.length > 0) throw this.dropLostMessages(key, lost);
    return rows.flatMap(({ key: messageKey, at }) => {
      const message = texts.get(messageKey);
      return message ? [{ ...message, at }] : [];
    });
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
