import type { DatedMessage } from '../../conversations/catalogue';
import { fileStamp } from '../../conversations/transcript-importer';
import { forEachTranscript, orNothingRead } from '../../conversations/named-paths';
import { conversationKeyOf } from '../../conversations/conversation-keys';
import { missedMessages } from '../../conversations/missed-messages';
import { conversationsWithMissed, type MissedKind } from '../../conversations/rereads';
import type { Memory } from '../../memory/memory';
import { compareText } from '../../text/compare';
import { addBills, type Bill } from '../../protocol/bill';
import { WaymarkError } from '../../protocol/errors';
import type { RunOptions } from '../../protocol/runs';
import { transcriptsUnder } from '../../transcripts/discovery';
import { builtinDistiller } from '../builtin';
import type { Distiller } from '../distiller';
import { estimateWalk, zeroBillFor } from '../distil-request';
import { keysOf, toSegments, type TurnSegment } from '../turns';
import { loadTurns } from '../walk';
import { giveWay } from '../../system/time-slices';

/** What selects a run's conversations and turns. */
export interface RunScope {
  memory: Memory;
  options: RunOptions;
  tools: readonly string[];
  redoSince?: string;
  missed?: MissedKind;
}

/** An owed conversation, whether or not it has been copied yet. */
export interface RunCandidate {
  lastAt: string;
  turns: () => Promise<TurnSegment[]>;
}

/** Copies the transcripts under the given paths into the project, and returns their conversations' keys. */
export async function copyGivenPaths({ memory, options, tools }: RunScope): Promise<Set<string>> {
  const keys = new Set<string>();
  await memory.copies.importPreviewed((options.paths ?? []).flatMap(transcriptsUnder), tools);
  await forEachTranscript(options.paths ?? [], async (file) => {
    const stamp = fileStamp(file) ?? '';
    const current = memory.copies.currentImport(file, stamp, tools);
    const copy = current?.conversation ? current : await memory.copies.importFile(file, stamp, { tools });
    if (copy.conversation) keys.add(copy.conversation);
    return [];
  });
  return keys;
}

/** The owed conversations of the store, or of those keys, in the order that a run takes them. */
export function owedInOrder({ memory, options, redoSince, missed }: RunScope, onlyKeys?: ReadonlySet<string>) {
  const owed = missed ? conversationsWithMissed(memory.store, missed) : memory.ledger.owed(redoSince);
  const builtin = options.onlyBuiltin ? memory.ledger.walkedOnlyBy(builtinDistiller.name) : undefined;
  const conversations = memory.catalogue
    .all()
    .filter(({ key }) => [owed, onlyKeys, builtin].every((keys) => keys?.has(key) ?? true));
  return options.order === 'newest' ? conversations.reverse() : conversations;
}

export function storedCandidates(scope: RunScope): RunCandidate[] {
  return owedInOrder(scope).map(({ key, lastAt }) => ({
    lastAt,
    turns: () => loadTurns({ ...scope, conversation: key }),
  }));
}

export function queuedCandidates(scope: RunScope, keys: readonly string[]): Pick<RunCandidate, 'turns'>[] {
  return keys.map((conversation) => ({ turns: () => loadTurns({ ...scope, conversation }) }));
}

/** Reads the given paths without storing anything, since the user has not confirmed the run yet. */
export async function candidatesFromPaths(
  scope: RunScope,
): Promise<{ candidates: RunCandidate[]; warnings: string[] }> {
  const { memory, options, tools, redoSince } = scope;
  const found = new Map<string, { lastAt: string; turns: TurnSegment[] }>();
  const warnings = await forEachTranscript(options.paths ?? [], async (path) => {
    const copy = memory.copies.currentImport(path, fileStamp(path) ?? '', tools);
    if (copy?.conversation && !redoSince && !memory.ledger.owed().has(copy.conversation)) return copy.warnings;
    const { transcript, warnings: unread } = await memory.copies.preview(path, tools);
    if (!transcript && options.paths?.includes(path)) return orNothingRead(unread, path);
    const now = new Date().toISOString();
    const admitted = transcript && memory.catalogue.storablePart(transcript, path);
    const messages = (admitted?.messages ?? []).map((message): DatedMessage => ({
      ...message,
      at: message.at ?? now,
    }));
    const unmarked = memory.ledger.unmarked(
      messages.map(({ key }) => key),
      redoSince,
    );
    const lastAt = messages.at(-1)?.at ?? now;
    if (!admitted) return unread;
    // Several files may hold one conversation.
    const key = conversationKeyOf(admitted, path);
    for (const [missed, neighbour] of missedMessages(memory.store, key, admitted))
      if (!unmarked.has(neighbour)) unmarked.delete(missed);
    if (unmarked.size === 0) return unread;
    found.set(key, { lastAt, turns: [...(found.get(key)?.turns ?? []), ...toSegments(messages, unmarked)] });
    return unread;
  });
  const candidates = [...found.values()].map(({ lastAt, turns }) => ({ lastAt, turns: () => Promise.resolve(turns) }));
  candidates.sort((a, b) => compareText(a.lastAt, b.lastAt));
  return { candidates: options.order === 'newest' ? candidates.reverse() : candidates, warnings };
}

/** Prices the candidates in order, counting once the turns that forks share. */
export async function estimateRun(
  memory: Memory,
  distiller: Distiller,
  candidates: readonly Pick<RunCandidate, 'turns'>[],
): Promise<Bill> {
  let bill = zeroBillFor(distiller);
  const counted = new Set<string>();
  for (const candidate of distiller === builtinDistiller ? [] : candidates) {
    // A conversation that cannot be loaded costs nothing, and the run reports it.
    const turns = await candidate.turns().catch((error: unknown) => {
      if (error instanceof WaymarkError) return [];
      throw error;
    });
    const fresh = turns.map((turn) => ({
      ...turn,
      owed: turn.owed && !keysOf([turn]).every((key) => counted.has(key)),
    }));
    for (const key of keysOf(fresh)) counted.add(key);
    bill = addBills(bill, estimateWalk(memory, distiller, fresh));
    await giveWay();
  }
  return bill;
}
