import { BUILD } from '../protocol/build';
import type { CheckedParams, Result } from '../protocol/methods';
import type { Client } from './clients';
import type { Core } from './core';

/** Answers a client's first call. Its history folders are stored only once the user has consented to memory. */
export function greetClient(
  { switches, histories, models }: Core,
  client: Client,
  { client: kind, historyFolders }: CheckedParams<'sidecar/hello'>,
): Result<'sidecar/hello'> {
  client.kind = kind;
  client.historyFolders = historyFolders;
  if (switches.consent()) histories.addFolders(historyFolders);
  return { ...BUILD, pid: process.pid, keyVariables: models.keyVariables() };
}
