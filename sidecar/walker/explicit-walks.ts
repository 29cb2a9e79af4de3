import { conversationKeyOf } from '../conversations/conversation-keys';
import type { Privacy } from '../conversations/privacy';
import type { Memories } from '../memory/memories';
import type { PermissionGuards } from '../projects/permission-guards';
import type { Settings } from '../projects/settings';
import { addBills, type Bill, totalTokens } from '../protocol/bill';
import { failureOf, WaymarkError } from '../protocol/errors';
import type { CheckedParams, Publish, Result } from '../protocol/methods';
import type { Target } from '../protocol/method-schema';
import type { WalkResult } from '../protocol/walks';
import type { ByteSource } from '../transcripts/byte-source';
import { readTranscript } from '../transcripts/read';
import { describeBill } from '../wording/format';
import type { Distiller } from './distiller';
import { addEffects, countsOf, footprintOf, hasEffects, noEffects, recentWalks } from './footprint';
import type { LiveWalker } from './live-walker';
import { clearNotices } from './notices';
import { zeroBillFor } from './distil-request';
import type { WalkDestination } from './runs/runs';
import type { DistillerSeats } from './distiller-seats';
import type { Tailer } from './tailer';
import { walk, type WalkSelection } from './walk';

export interface ExplicitWalksDependencies {
  memories: Memories;
  settings: Settings;
  seats: DistillerSeats;
  live: LiveWalker;
  tailer: Tailer;
  guards: PermissionGuards;
  privacy: Privacy;
  publish: Publish;
}

/** The walks that a client asks for: `walk/extract`, `walk/sleep` and `walk/wake`. */
export class ExplicitWalks {
  constructor(private readonly deps: ExplicitWalksDependencies) {}

  /** Walks a transcript now, with the named distiller, else the seated one, else the built-in extractor. */
  async extract(
    destination: WalkDestination,
    { input, distiller: name, folder }: { input: ByteSource; distiller?: string; folder?: string },
    signal: AbortSignal,
  ): Promise<WalkResult> {
    const { memories, seats, privacy } = this.deps;
    const distiller = await seats.named(name ?? seats.seated() ?? 'builtin');
    const { transcript, warnings, path } = await this.read(destination, input, signal);
    if (transcript) privacy.requireNotPrivate(conversationKeyOf(transcript, path));
    return memories.use(destination.address, async (memory) => {
      if (!transcript) return { ...emptyResult(zeroBillFor(distiller)), warnings };
      const { key: conversation } = memory.catalogue.save(transcript, path);
      const result = await this.walkWhileAllowed(
        destination,
        { memory, conversation, distiller, transcript, folder },
        signal,
      );
      return { ...result, warnings };
    });
  }

  /** Walks one of the project's conversations now. The default is the latest. */
  sleep(destination: WalkDestination, name: string | undefined, signal: AbortSignal): Promise<WalkResult> {
    const { memories, seats, tailer } = this.deps;
    return memories.use(destination.address, async (memory) => {
      await tailer.refreshIfOn(memory);
      const conversation = name === undefined ? memory.catalogue.all().at(-1) : memory.catalogue.resolve(name);
      if (!conversation) {
        const message = 'This project has no conversation yet. Turning memory on brings in its history.';
        throw new WaymarkError('not-found', message, { action: 'turn-on' });
      }
      const distiller = await seats.forConversation(conversation, memory.id);
      return this.walkWhileAllowed(destination, { memory, conversation: conversation.key, distiller }, signal);
    });
  }

  /** Stores a harness's transcript, and leaves its walk to the live walker. */
  async wake(
    destination: WalkDestination,
    { input, event, model }: { input: ByteSource } & Pick<CheckedParams<'walk/wake'>, 'event' | 'model'>,
    signal: AbortSignal,
  ): Promise<Result<'walk/wake'>> {
    const { memories, live } = this.deps;
    const { transcript, warnings, path } = await this.read(destination, input, signal);
    if (!transcript) return { conversation: null, warnings };
    await memories.use(destination.address, (memory) =>
      live.storeAndWake(memory, transcript, { path, model, forced: event !== 'reply' }),
    );
    return { conversation: transcript.id, warnings };
  }

  private async read({ address }: WalkDestination, input: ByteSource, signal: AbortSignal) {
    const shownTools = new Set(this.deps.settings.get('walk.tools', address.id));
    return { ...(await readTranscript(input, { shownTools, signal })), path: 'path' in input ? input.path : undefined };
  }

  /** The walk is aborted if memory is turned off or the conversation is made private. */
  private walkWhileAllowed(
    destination: WalkDestination,
    options: Pick<WalkNowOptions, 'memory' | 'conversation' | 'distiller' | 'transcript' | 'folder'>,
    cancelled: AbortSignal,
  ): Promise<WalkResult> {
    const { settings, guards, privacy, publish } = this.deps;
    const { memory, conversation } = options;
    const requireAllowed = () => {
      destination.permission();
      privacy.requireNotPrivate(conversation);
    };
    const tools = settings.get('walk.tools', memory.id);
    return guards.during(requireAllowed, cancelled, (signal) =>
      walkNow({ ...options, tools, publish, label: destination.project.id, signal }),
    );
  }
}

export interface WalkNowOptions extends WalkSelection {
  distiller: Distiller;
  /** The project that the spend is recorded under. */
  label: string;
  signal: AbortSignal;
  publish: Publish;
}

/** Walks every unmarked turn of one conversation. The distiller may not wait. */
export async function walkNow({ label, signal, publish, ...options }: WalkNowOptions): Promise<WalkResult> {
  const { memory, conversation, distiller } = options;
  const zero = zeroBillFor(distiller);
  let bill = zero;
  let effects = noEffects();
  const outcome = await walk({
    ...options,
    call: { purpose: 'explicit', project: label, signal, onBill: (soFar) => (bill = addBills(zero, soFar)) },
    onSaved(saved) {
      effects = addEffects(effects, saved);
      for (const chip of hasEffects(saved) ? recentWalks(memory, 1) : []) publish('walk/landed', chip);
    },
  }).catch((error: unknown) => {
    if (totalTokens(bill.tokens) === 0) throw error;
    const { code, message, fix } = failureOf(error);
    throw new WaymarkError(code, `${message} Billed so far: ${describeBill(bill)}.`, fix);
  });
  clearNotices(memory, conversation);
  return {
    ...emptyResult(bill),
    ingested: Number(outcome === 'filed'),
    ...countsOf(effects),
    footprint: footprintOf(memory, effects),
  };
}

/** A background walk reads the conversation's text from the store, and a store file keeps none. */
export function requireWakeable(target: Target): Target {
  if (target.db === undefined) return target;
  throw new WaymarkError('bad-usage', 'A store file keeps no text to walk later.', { action: 'extract' });
}

function emptyResult(bill: Bill): WalkResult {
  const conversations = { ingested: 0, failed: 0, skipped: 0, owed: 0 };
  return { ...conversations, ...countsOf(noEffects()), ...bill, footprint: noEffects(), warnings: [] };
}
