import { appendFileSync, renameSync, statSync } from 'node:fs';
import { OWNER_ONLY_FILE } from './files';

const LOG_LIMIT_BYTES = 1024 * 1024;

/** Records an event. Details are ids, counts and codes, never a note, a conversation's text or a key. */
export type Log = (event: string, details?: Record<string, string | number | undefined>) => void;

/** Appends to a file, and keeps one earlier file when it grows past the limit. */
export function fileLog(path: string): Log {
  return (event, details) => {
    try {
      const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
      if (size > LOG_LIMIT_BYTES) renameSync(path, `${path}.1`);
      const line = JSON.stringify({ at: new Date().toISOString(), event, ...details });
      appendFileSync(path, `${line}\n`, { mode: OWNER_ONLY_FILE });
    } catch {
      // A log that cannot be written must not fail the work that it describes.
    }
  };
}
