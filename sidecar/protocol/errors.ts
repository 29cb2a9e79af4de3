import type { Fix } from './fixes';

/** Stable reasons for a failure. Scripts read them from `--json`, so a code is never renamed. */
export type ErrorCode =
  | 'bad-usage'
  | 'bad-input'
  | 'not-found'
  | 'forbidden'
  | 'unknown-format'
  | 'memory-off'
  | 'private-conversation'
  | 'file-error'
  | 'store-locked'
  | 'store-too-new'
  | 'store-damaged'
  | 'sidecar-unavailable'
  | 'recall-late'
  | 'no-seat'
  | 'no-window'
  | 'agent-unusable'
  | 'cap-reached'
  | 'budget-reached'
  | 'run-busy'
  | 'no-run'
  | 'run-failed'
  | 'model-login'
  | 'model-quota'
  | 'model-network'
  | 'model-timeout'
  | 'model-server'
  | 'model-rejected'
  | 'model-context'
  | 'bad-model-output'
  | 'gateway-port'
  | 'no-checkpoint'
  | 'local-only'
  | 'sync-passphrase'
  | 'sync-server'
  | 'sync-denied'
  | 'erasure-pending'
  | 'cancelled'
  | 'internal';

export interface Failure {
  code: ErrorCode;
  /** Names the cause, and gives any advice that needs no command. Never holds a key or a conversation's text. */
  message: string;
  fix?: Fix;
}

/** A failure that a person can act on. Anything else that is thrown is a bug or a fault of the system. */
export class WaymarkError extends Error implements Failure {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly fix?: Fix,
  ) {
    super(message);
  }
}

/** The `code` of an error from Node, such as `ENOENT`. */
export function systemErrorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

const FILE_ERRORS: Record<string, [cause: string, advice: string]> = {
  ENOENT: ['No such file or folder', 'Check the path.'],
  ENOTDIR: ['Part of the path is not a folder', 'Check the path.'],
  EEXIST: ['A file is in the way', 'Move it, or choose another path.'],
  EISDIR: ['Expected a file but found a folder', 'Name a file.'],
  EACCES: ['Permission denied', 'Check its owner and mode.'],
  EPERM: ['Permission denied', 'Check its owner and mode.'],
  EROFS: ['The disk is read-only', 'Make it writable, or set WAYMARK_HOME to another folder.'],
  ENOSPC: ['The disk is full', 'Free some space and try again.'],
  EDQUOT: ['The disk quota is used up', 'Free some space and try again.'],
  EFBIG: ['The file size limit was reached', 'Raise the limit and try again.'],
};

/** Converts anything thrown into a `Failure` that clients can show. */
export function failureOf(error: unknown): Failure {
  if (error instanceof WaymarkError)
    return { code: error.code, message: error.message, ...(error.fix && { fix: error.fix }) };
  const fault = FILE_ERRORS[systemErrorCode(error) ?? ''];
  if (fault && error instanceof Error) {
    const path = 'path' in error && typeof error.path === 'string' ? `: ${error.path}` : '';
    return { code: 'file-error', message: `${fault[0]}${path}. ${fault[1]}` };
  }
  const detail = error instanceof Error ? error.message : String(error);
  return { code: 'internal', message: `Unexpected error: ${detail}.`, fix: { action: 'run-doctor' } };
}
