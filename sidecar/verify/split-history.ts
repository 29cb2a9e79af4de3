import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import { isMarkedOff } from '../connect/off-switch';
import { conversationKeyOf } from '../conversations/conversation-keys';
import { forEachTranscript } from '../conversations/named-paths';
import { pathWithin } from '../notes/file-hashes';
import { WaymarkError } from '../protocol/errors';
import { plural } from '../wording/format';
import { compareText } from '../text/compare';
import { sha256 } from '../system/ids';
import { databaseHolding } from '../transcripts/databases';
import { readTranscript } from '../transcripts/read';
import type { Transcript } from '../transcripts/transcript';

const REPLAYED_SHARE = 0.3;

export interface HistorySample {
  path: string;
  /** The path relative to the folder that was given. */
  file: string;
  transcript: Transcript;
  /** Empty when the transcript has no dates. */
  lastAt: string;
}

export interface HistorySplit {
  older: HistorySample[];
  newest: HistorySample[];
  checksum: string;
  warnings: string[];
}

/**
 * Reads the conversations under a folder, and holds out the newest. File times are ignored, since copying resets them.
 */
export async function splitHistory(folder: string, home: string, signal: AbortSignal): Promise<HistorySplit> {
  const samples = new Map<string, HistorySample>();
  const checksum = createHash('sha256');
  const warnings = await forEachTranscript([folder], async (path) => {
    const { transcript, warnings: faults } = await readTranscript({ path }, { signal });
    const file = pathWithin(folder, path) || basename(path);
    const sum = databaseHolding(path) ? sha256(JSON.stringify(transcript ?? null)) : await checksumOf(path);
    checksum.update(`${sum}  ${file}\n`);
    if (!transcript?.messages.some(({ role }) => role === 'user')) return faults;
    if (isMarkedOff(home, transcript.id)) return faults;
    const key = conversationKeyOf(transcript, path);
    // Of two copies of one conversation, keep the longer.
    if (transcript.messages.length > (samples.get(key)?.transcript.messages.length ?? 0))
      samples.set(key, { path, file, transcript, lastAt: transcript.messages.findLast(({ at }) => at)?.at ?? '' });
    return faults;
  });

  const byName = new Intl.Collator('en', { numeric: true });
  const ordered = [...samples.values()].sort(
    (a, b) => compareText(a.lastAt, b.lastAt) || byName.compare(a.file, b.file),
  );
  if (ordered.length < 2) {
    throw new WaymarkError(
      'bad-input',
      `${folder} holds ${plural(ordered.length, 'conversation')}. Give a folder with two or more: some to file and some to replay.`,
    );
  }
  const undated = ordered.filter(({ lastAt }) => lastAt === '').length;
  if (undated > 0)
    warnings.push(`${plural(undated, 'conversation')} had no dates, and went first, in order of file name.`);
  const held = Math.max(1, Math.round(ordered.length * REPLAYED_SHARE));
  return { older: ordered.slice(0, -held), newest: ordered.slice(-held), checksum: checksum.digest('hex'), warnings };
}

async function checksumOf(path: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) hash.update(chunk);
  return hash.digest('hex');
}
