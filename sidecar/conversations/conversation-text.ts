import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { systemErrorCode } from '../protocol/errors';
import { appendDurably, ifPresent, makePrivateFolder, OWNER_ONLY_FILE, syncFiles, writeDurably } from '../system/files';
import { sha256 } from '../system/ids';
import type { Message } from '../transcripts/transcript';
import { mapInSlices } from '../system/time-slices';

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
  /** The files that were appended to inside `syncingOnce`. */
  private unsynced?: Set<string>;

  constructor(private readonly folder: string) {}

  pathOf(conversation: string): string {
    return join(this.folder, `${sha256(conversation).slice(0, 32)}.log`);
  }

  append(conversation: string, records: string[]): void {
    makePrivateFolder(this.folder);
    const path = this.pathOf(conversation);
    if (this.unsynced?.add(path)) appendFileSync(path, linesOf(records), { mode: OWNER_ONLY_FILE });
    else appendDurably(path, linesOf(records));
  }

  /** Syncs what some synchronous work appends at its end. Call it inside the transaction that refers to the text. */
  syncingOnce(work: () => void): void {
    const unsynced = (this.unsynced = new Set<string>());
    try {
      work();
    } finally {
      this.unsynced = undefined;
    }
    syncFiles(this.folder, unsynced);
  }

  /**
   * Changes every message, and drops the superseded and damaged lines. Returns the messages that changed. Nothing may
   * append to the conversation meanwhile.
   */
  async rewrite(conversation: string, change: (message: Message) => Message) {
    const file = await this.raw(conversation);
    const pairs = await mapInSlices(messagesIn(file).values(), (before) => ({ before, after: change(before) }));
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

  /** For reading many files in a row, which the thread pool makes several times slower. */
  rawSync(conversation: string): string {
    return ifPresent(() => readFileSync(this.pathOf(conversation), 'utf8')) ?? '';
  }

  /** Erases all other messages. Nothing may be appended meanwhile. */
  async keepOnly(conversation: string, keys: ReadonlySet<string>): Promise<void> {
    const kept = [...(await this.read(conversation)).values()].filter(({ key }) => keys.has(key));
    if (kept.length === 0) this.remove(conversation);
    else writeDurably(this.pathOf(conversation), linesOf(kept.map((message) => JSON.stringify(message))));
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
    const message = messageIn(line);
    if (message) messages.set(message.key, message);
  }
  return messages;
}

/** The message on one of a file's lines, unless the line is damaged or a later one replaces it. */
export function latestMessageAt(lines: readonly string[], at: number): Message | undefined {
  const message = messageIn(lines[at] ?? '');
  if (!message) return undefined;
  const key = JSON.stringify(message.key);
  const replaces = (line: string) => line.includes(key) && messageIn(line)?.key === message.key;
  return lines.slice(at + 1).some(replaces) ? undefined : message;
}

function messageIn(line: string): Message | undefined {
  const json = line.slice(CHECKSUM_CHARS + 1);
  return line.startsWith(checksumOf(json)) ? (JSON.parse(json) as Message) : undefined;
}
