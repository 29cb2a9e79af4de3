import { dirname } from 'node:path';
import type { Store } from '../store/store';
import { sha256 } from '../system/ids';
import type { Transcript } from '../transcripts/transcript';

/** Plain transcripts that would have the same key are told apart by a line break and a number after it. */
const NUMBER_SUFFIX = /\n\d+$/;

/** An agent's ids are unique. A plain transcript's id is its file's name, which is unique only within its folder. */
export function conversationKeyOf({ source, id }: Transcript, path?: string): string {
  if (source !== 'plain' || !path) return `${source}:${id}`;
  const folder = dirname(path).replace(/^[a-z]:/, (drive) => drive.toUpperCase());
  return `plain:${id}:${sha256(folder).slice(0, 12)}`;
}

/** The key without its numeric suffix. */
export function baseKeyOf(key: string): string {
  return key.replace(NUMBER_SUFFIX, '');
}

/**
 * A transcript's key in one store. A harness may use one file name, or one opening message, for many conversations. So
 * a plain transcript continues a stored one only when one of the two holds the other's last message.
 */
export function storedKeyOf(store: Store, transcript: Transcript, path?: string): string {
  const baseKey = conversationKeyOf(transcript, path);
  if (transcript.source !== 'plain') return baseKey;
  const keys = transcript.messages.map((message) => message.key);
  const candidates = store.all<{ key: string; last: string | null; hasOurLast: number }>(
    `SELECT key,
       (SELECT key FROM messages WHERE conversation = c.key ORDER BY position DESC LIMIT 1) AS last,
       EXISTS (SELECT 1 FROM messages WHERE conversation = c.key AND key = ?2) AS hasOurLast
     FROM conversations AS c WHERE key = ?1 OR key BETWEEN ?1 || char(10) AND ?1 || char(11)`,
    [baseKey, keys.at(-1)],
  );
  const keySet = new Set(keys);
  const same = candidates.find(({ last, hasOurLast }) => hasOurLast === 1 || last === null || keySet.has(last));
  if (same) return same.key;
  // The number of a deleted conversation is not reused.
  const taken = 'SELECT 1 FROM conversations WHERE key = ?1 UNION SELECT 1 FROM deleted_conversations WHERE key = ?1';
  for (let number = candidates.length; ; number++) {
    const key = number === 0 ? baseKey : `${baseKey}\n${number}`;
    if (store.count(taken, [key]) === 0) return key;
  }
}
