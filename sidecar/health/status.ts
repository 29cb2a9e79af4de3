import type { Memory } from '../memory/memory';
import { countEpisodes } from '../notes/episode-storage';
import { countNotes } from '../notes/note-storage';
import { BUILD } from '../protocol/build';
import type { Status } from '../protocol/sidecar';
import type { Target } from '../protocol/method-schema';
import { newRules } from '../rules/review';
import { presentProblems, type HealthServices } from './problems';

/** Answers even when the project's store will not open, and then reports why in `attention`. */
export async function statusOf(services: HealthServices, target: Target): Promise<Status> {
  const { home, targets, switches, projects, models, runs } = services;
  const place = await targets.place(target);
  const off = switches.offReason(place);
  const general = {
    pid: process.pid,
    version: BUILD.version,
    home,
    consent: switches.consent() ?? false,
    project: place.project ? projects.info(place.project) : null,
    on: off === undefined,
    off,
    seats: models.seats(),
  };
  const empty = {
    notes: 0,
    episodes: 0,
    newRules: 0,
    conversations: 0,
    owed: 0,
    waitingTurns: 0,
    walking: false,
    run: runs.stateIn() ?? null,
  };
  const stored = await targets.read(target, (memory) => memory && storeStatus(services, memory)).catch(() => undefined);
  const attention = (await presentProblems(services, target)).map(({ problem }) => problem);
  return { ...general, ...empty, ...stored, attention };
}

function storeStatus({ switches, live, runs }: HealthServices, memory: Memory) {
  const since = switches.onSince(memory.id);
  return {
    notes: countNotes(memory.store),
    episodes: countEpisodes(memory.store),
    newRules: newRules(memory).length,
    conversations: memory.catalogue.count(),
    owed: memory.ledger.owed().size,
    waitingTurns: since ? memory.ledger.waitingTurns(since) : 0,
    walking: live.isWalking(memory.id),
    run: runs.stateIn(memory) ?? null,
  };
}
