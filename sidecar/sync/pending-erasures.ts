import { setTimeout as sleep } from 'node:timers/promises';
import type { Failure } from '../protocol/errors';
import type { LinkedServers } from './linked-servers';
import { USER_STORE_ID } from './personal/stream-matcher';
import { describeAddress } from './remote/connection-string';
import type { Holder } from './uploads';

/** How long a command waits for its erasure to reach the servers, before it reports that as pending. */
const WAIT_MS = 2000;

const beingRetried = (where: string): Failure => ({
  code: 'erasure-pending',
  message: `Erasing from ${where} is still pending. Waymark keeps trying.`,
  fix: { action: 'sync-now' },
});

const describeHolder = ({ kind, name }: Holder) =>
  kind === 'team' ? `the team ${name}` : name || 'the server that you synced with';

const relinkFix = ({ kind }: Holder): Failure['fix'] =>
  kind === 'team' ? { action: 'join-team' } : { action: 'set-up-sync', withoutMemory: true };

/** For a server or team that leaving could not erase, since the machine had left it before. */
export const unreachedHolder = (holder: Holder): Failure => ({
  code: 'erasure-pending',
  message: `Earlier uploads stay with ${describeHolder(holder)}. To erase those, link to it and leave once more.`,
  fix: relinkFix(holder),
});

/** One failure for each server, or former team, that the stores' erasures have yet to reach. */
export function describeUnerased({ personal, uploads }: LinkedServers, stores: string[]): Failure[] {
  return uploads.unerased(stores).map((holder) => {
    if (holder.kind === 'server' && personal && [personal.link.salt, ''].includes(holder.space))
      return beingRetried(describeAddress(personal.link.url));
    return {
      code: 'erasure-pending',
      message: `Erasing from ${describeHolder(holder)} is still pending: any copy stays there until you link to it again.`,
      fix: relinkFix(holder),
    };
  });
}

/** The erasures of a project, and of user scope, that have yet to reach a copy. Contacts no server. */
export async function pendingErasures(servers: LinkedServers, project: string): Promise<Failure[]> {
  const team = servers.teams.get(project);
  const withTeam = team && (await team.hasUnsentRemovals()) ? [beingRetried(`the team ${team.link.space}`)] : [];
  return [...describeUnerased(servers, [project, USER_STORE_ID]), ...withTeam];
}

/** Sends pending erasures if that is quick, and returns those that remain. */
export async function sendErasures(servers: LinkedServers, project: string): Promise<Failure[]> {
  if ((await pendingErasures(servers, project)).length === 0) return [];
  const rounds = [servers.personal, servers.teams.get(project)].map(async (one) => one?.scheduler.syncAtOnce());
  await Promise.race([Promise.all(rounds), sleep(WAIT_MS, undefined, { ref: false })]);
  return pendingErasures(servers, project);
}
