import { BUILD } from '../protocol/build';
import type { CheckedParams, Result } from '../protocol/methods';
import { useProxy } from '../system/network';
import type { Client } from './clients';
import type { Core } from './core';

/** Answers a client's first call. Its history folders are stored only once the user has consented to memory. */
export function greetClient(
  { switches, histories, models }: Core,
  client: Client,
  { client: kind, historyFolders, proxy, agents }: CheckedParams<'sidecar/hello'>,
): Result<'sidecar/hello'> {
  client.kind = kind;
  client.historyFolders = historyFolders;
  client.agentEnvironment = agents;
  if (agents) models.agents.useEnvironment(agents);
  if (proxy) useProxy(proxy);
  if (switches.consent()) histories.addFolders(historyFolders);
  return { ...BUILD, pid: process.pid, keyVariables: models.keyVariables() };
}
