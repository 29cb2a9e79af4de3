import type { Memory } from '../memory/memory';
import { countEpisodes } from '../notes/episode-storage';
import { countNotes, disputedNames } from '../notes/note-storage';
import { BUILD } from '../protocol/build';
import { failureOf } from '../protocol/errors';
import type { Attention, Status } from '../protocol/sidecar';
import type { Target } from '../protocol/method-schema';
import { newRules } from '../rules/review';
import { damageReports } from '../store/set-aside';
import { unresolvedNotices } from '../walker/notices';
import { recheckAttention } from '../walker/recheck-notice';
import { missedAttention } from '../walker/reread/missed-turns';
import type { Feature } from '../core/feature';
import type { RecallServices } from '../recall';

export type HealthServices = RecallServices & { features: Record<string, Feature> };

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
  try {
    const stored = await targets.read(target, (memory) => memory && storeStatus(services, memory));
    const fromFeatures = await Promise.all(
      Object.values(services.features).map(async (feature) => feature.attention?.(target) ?? []),
    );
    return { ...general, ...empty, ...stored, attention: [...(stored?.attention ?? []), ...fromFeatures.flat()] };
  } catch (error) {
    return { ...general, ...empty, attention: [failureOf(error)] };
  }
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
    attention: [
      ...attentionIn(memory, since !== undefined),
      ...recheckAttention(memory.store),
      ...missedAttention(memory.store),
    ],
  };
}

/** Data loss, the walker's notices (only while memory is `on`) and disputed notes. */
export function attentionIn(memory: Memory, on: boolean): Attention[] {
  const disputes = disputedNames(memory.store).map((name): Attention => ({
    code: 'disputed',
    message: `A conversation disputes your note "${name}".`,
    fix: { action: 'review-suggestion', note: name },
  }));
  const losses = damageReports(memory.store.file).filter(({ lossy }) => lossy);
  const damage = losses.map(({ what }): Attention => ({
    code: 'store-damaged',
    message: what,
    fix: { action: 'run-doctor' },
  }));
  return [...damage, ...(on ? unresolvedNotices(memory) : []), ...disputes];
}
