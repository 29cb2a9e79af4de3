/**
 * The preview distils the conversations that a run would take first, into a store that is thrown away. Taking them in
 * the run's order means that the run can reuse each answer, and ends with the notes that it would have made anyway.
 */
import { titleOf } from '../conversations/titles';
import type { Core } from '../core/core';
import type { Memory } from '../memory/memory';
import type { BillingContext } from '../models/billing/meter';
import { noteById } from '../notes/note-storage';
import { addBills, type Bill } from '../protocol/bill';
import { failureOf, WaymarkError } from '../protocol/errors';
import type { RunBudget } from '../protocol/runs';
import type { PreviewedConversation, SetupPreview } from '../protocol/setup';
import { builtinDistiller } from '../walker/builtin';
import { estimateWalk, zeroBillFor } from '../walker/distil-request';
import type { Distiller } from '../walker/distiller';
import { budgetLeft, requireWithinBudget } from '../walker/runs/budget';
import { messagesOf, type TurnSegment } from '../walker/turns';
import { walk } from '../walker/walk';
import { turnsOf, withThrowawayMemory, type SurveyedConversation } from './survey';

/** How many conversations a preview aims to show. */
const SHOWN = 3;
/** No conversation after the first may take a preview over this. */
const MAX_CALLS = 6;
/** The built-in extractor is free, and finds nothing in most conversations, so it may read on. */
const MAX_BUILTIN_CONVERSATIONS = 40;

export type SampledConversation = SurveyedConversation & { turns: TurnSegment[] };

/** The first conversations of `owed`. One with a single turn seldom settles anything, so it does not count as shown. */
export async function chooseSample(core: Core, memory: Memory, owed: SurveyedConversation[], distiller: Distiller) {
  const isFree = distiller === builtinDistiller;
  const sample: SampledConversation[] = [];
  let calls = 0;
  for (const conversation of isFree ? owed.slice(0, MAX_BUILTIN_CONVERSATIONS) : owed) {
    // The run reports a conversation that cannot be loaded.
    const all = await turnsOf(core, memory, conversation).catch((error: unknown) => {
      if (error instanceof WaymarkError) return [];
      throw error;
    });
    const turns = all.filter((turn) => turn.owed);
    calls += estimateWalk(memory, distiller, turns).calls;
    if (calls > MAX_CALLS && sample.length > 0) break;
    if (turns.length > 0) sample.push({ ...conversation, turns });
    if (!isFree && sample.filter((one) => one.turns.length > 1).length === SHOWN) break;
  }
  return sample;
}

interface PreviewOptions extends RunBudget {
  distiller: Distiller;
  /** What its calls are billed to, until a run takes them over. */
  project: string;
  tools: readonly string[];
  signal: AbortSignal;
}

export function previewNotes(
  core: Core,
  sample: SampledConversation[],
  options: PreviewOptions,
): Promise<SetupPreview> {
  const { distiller, project, tools } = options;
  return withThrowawayMemory(core, async (memory) => {
    const conversations: PreviewedConversation[] = [];
    let bill = zeroBillFor(distiller);
    const callAfter = (before: Bill, signal: AbortSignal): BillingContext => ({
      purpose: 'explicit',
      project,
      signal,
      admit: (reserve) => requireWithinBudget(options, bill, reserve),
      leftUsd: () => budgetLeft(options, bill).budgetUsd ?? Infinity,
      onBill: (soFar) => (bill = addBills(before, soFar)),
    });

    for (const found of sample) {
      const { id, source, title, turns } = found;
      const transcript = { id, source, title, messages: messagesOf(turns), replying: false, compacted: 0 };
      const filed = new Set<string>();
      try {
        await core.guards.during(
          () => core.privacy.requireNotPrivate(found.key),
          options.signal,
          (signal) =>
            walk({
              memory,
              conversation: memory.catalogue.save(transcript).key,
              transcript,
              tools,
              distiller,
              call: callAfter(bill, signal),
              onSaved: ({ created, updated }) => [...created, ...updated].forEach((note) => filed.add(note)),
            }),
        );
      } catch (error) {
        return { conversations, bill, failure: failureOf(error) };
      }
      const notes = [...filed]
        .flatMap((note) => noteById(memory.store, note) ?? [])
        .filter(({ state }) => state === 'active')
        .map(({ name, kind, body }) => ({ name, kind, body }));
      conversations.push({ title: titleOf(found), source, date: found.firstAt, notes });
      if (distiller === builtinDistiller && conversations.filter((one) => one.notes.length > 0).length === SHOWN) break;
    }
    return { conversations, bill };
  });
}
