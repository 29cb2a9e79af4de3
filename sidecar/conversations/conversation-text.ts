import { rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { systemErrorCode } from '../protocol/errors';
import { appendDurably, makePrivateFolder, writeDurably } from '../system/files';
import { sha256 } from '../system/ids';
import type { Message } from '../transcripts/transcript';

const CHECKSUM_CHARS = 12;

/** Detects both a message that has changed since it was stored and a damaged line. */
export function checksumOf(json: string): string {
  return sha256(json).slice(0, CHECKSUM_CHARS);
}

/**
 * The scrubbed text of a project's conversations, in one append-only file each. It is large and rarely read,
 * so it stays out of the in-memory database. A line is "CHECKSUM JSON", and a message's last line wins.
 */
export class ConversationText {
  constructor(private readonly folder: string) {}

  pathOf(conversation: string): string {
    return join(this.folder, `${sha256(conversation).slice(0, 32)}.log`);
  }

  append(conversation: string, records: string[]): void {
    makePrivateFolder(this.folder);
    appendDurably(this.pathOf(conversation), linesOf(records));
  }

  /**
   * Changes every message, and drops the superseded and damaged lines. Returns the messages that changed. Nothing may
   * append to the conversation meanwhile.
   */
  async rewrite(conversation: string, change: (message: Message) => Message) {
    const file = await this.raw(conversation);
    const pairs = Array.from(messagesIn(file).values(), (before) => ({ before, after: change(before) }));
    const rewritten = linesOf(pairs.map(({ after }) => JSON.stringify(after)));
    if (file !== '' && rewritten !== file) writeDurably(this.pathOf(conversation), rewritten);
    return pairs.filter(({ before, after }) => !isDeepStrictEqual(before, after));
  }

  async read(conversation: string): Promise<Map<string, Message>> {
    return messagesIn(await this.raw(conversation));
  }

  /** The unparsed file, or an empty string if there is none. */
  raw(conversation: string): Promise<string> {
    return readFile(this.pathOf(conversation), 'utf8').catch((error: unknown) => {
      if (systemErrorCode(error) === 'ENOENT') return '';
      throw error;
    });
  }

  remove(conversation: string): void {
    rmSync(this.pathOf(conversation), { force: true });
  }
}

/** The leading line break ends any line that a crash cut short. */
function linesOf(records: string[]): string {
  return `\n${records.map((json) => `${checksumOf(json)} ${json}\n`).join('')}`;
}

/** The messages of a file that are intact, by key. */
export function messagesIn(file: string): Map<string, Message> {
  const messages = new Map<string, Message>();
  for (const line of file.split('\n')) {
    const json = line.slice(CHECKSUM_CHARS + 1);
    if (!line.startsWith(checksumOf(json))) continue;
    const message = JSON.parse(json) as Message;
    messages.set(message.key, message);
  }
  return messages;
}
