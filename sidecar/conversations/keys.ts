import { dirname } from 'node:path';
import type { Store } from '../store/store';
import { sha256 } from '../system/ids';
import type { Transcript } from '../transcripts/transcript';

const NAMESAKE = /\n\d+$/;

/** An agent's ids are unique. A plain transcript's id is its file's name, which is unique only within its folder. */
export function keyOf({ source, id }: Transcript, path?: string): string {
  return source === 'plain' && path ? `plain:${id}:${sha256(dirname(path)).slice(0, 12)}` : `${source}:${id}`;
}

/** The key that a conversation shares with its namesakes. */
export function familyOf(key: string): string {
  return key.replace(NAMESAKE, '');
}

/**
 * A transcript's key in one store. A harness may use one file name, or one opening message, for many conversations. So
 * a plain transcript continues a stored one only when one of the two holds the other's last message.
 */
export function storedKeyOf(store: Store, transcript: Transcript, path?: string): string {
  const family = keyOf(transcript, path);
  if (transcript.source !== 'plain') return family;
  const keys = transcript.messages.map((message) => message.key);
  const namesakes = store.all<{ key: string; last: string | null; holds: number }>(
    `SELECT key,
       (SELECT key FROM messages WHERE conversation = c.key ORDER BY position DESC LIMIT 1) AS last,
       EXISTS (SELECT 1 FROM messages WHERE conversation = c.key AND key = ?2) AS holds
     FROM conversations AS c WHERE key = ?1 OR key BETWEEN ?1 || char(10) AND ?1 || char(11)`,
    [family, keys.at(-1)],
  );
  const held = new Set(keys);
  const same = namesakes.find(({ last, holds }) => holds === 1 || last === null || held.has(last));
  if (same) return same.key;
  // A deleted namesake keeps its number.
  const taken = 'SELECT 1 FROM conversations WHERE key = ?1 UNION SELECT 1 FROM deleted_conversations WHERE key = ?1';
  for (let number = namesakes.length; ; number++) {
    const key = number === 0 ? family : `${family}\n${number}`;
    if (store.count(taken, [key]) === 0) return key;
  }
}
