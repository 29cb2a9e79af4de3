import { setImmediate as yieldTurn } from 'node:timers/promises';
import type { DatedMessage } from '../../conversations/catalogue';
import { fileStamp } from '../../conversations/copies';
import { visitGiven } from '../../conversations/named-paths';
import { keyOf } from '../../conversations/keys';
import type { Memory } from '../../memory/memory';
import { compareText } from '../../text/compare';
import { addBills, type Bill } from '../../protocol/bill';
import { WaymarkError } from '../../protocol/errors';
import type { RunOptions } from '../../protocol/runs';
import { readTranscript } from '../../transcripts/read';
import { builtinDistiller } from '../builtin';
import type { Distiller } from '../distiller';
import { estimateWalk, openingBill } from '../request';
import { keysOf, stretchesOf, type Stretch } from '../turns';
import { turnsOf } from '../walk';

/** Which conversations a run is about. */
export interface Reach {
  memory: Memory;
  options: RunOptions;
  tools: readonly string[];
  redoSince?: string;
}

/** An owed conversation, whether or not it has been copied yet. */
export interface Candidate {
  lastAt: string;
  turns: () => Promise<Stretch[]>;
}

/** Copies the transcripts under the given paths into the project, and gives their conversations' keys. */
export async function copyGiven({ memory, options, tools }: Reach): Promise<Set<string>> {
  const keys = new Set<string>();
  await visitGiven(options.paths ?? [], async (file) => {
    const stamp = fileStamp(file) ?? '';
    const current = memory.copies.current(file, stamp, tools);
    const copy = current?.conversation ? current : await memory.copies.refresh(file, stamp, { tools });
    if (copy.conversation) keys.add(copy.conversation);
    return [];
  });
  return keys;
}

/** The owed conversations of the store, or of those keys, in the order that a run takes them. */
export function owedInOrder({ memory, options, redoSince }: Reach, among?: ReadonlySet<string>) {
  const owed = memory.ledger.owed(redoSince);
  const conversations = memory.catalogue.all().filter(({ key }) => owed.has(key) && (among?.has(key) ?? true));
  return options.order === 'newest' ? conversations.reverse() : conversations;
}

export function storedCandidates(reach: Reach): Candidate[] {
  return owedInOrder(reach).map(({ key, lastAt }) => ({
    lastAt,
    turns: () => turnsOf({ ...reach, conversation: key }),
  }));
}

/** Looks at the given paths without storing anything, since the person has not agreed to the run yet. */
export async function givenCandidates(reach: Reach): Promise<{ candidates: Candidate[]; warnings: string[] }> {
  const { memory, options, tools, redoSince } = reach;
  const found = new Map<string, { lastAt: string; turns: Stretch[] }>();
  const warnings = await visitGiven(options.paths ?? [], async (path) => {
    const copy = memory.copies.current(path, fileStamp(path) ?? '', tools);
    if (copy?.conversation && !redoSince && !memory.ledger.owed().has(copy.conversation)) return copy.warnings;
    const { transcript, warnings: unread } = await readTranscript({ path }, { shownTools: new Set(tools) });
    const now = new Date().toISOString();
    const admitted = transcript && memory.catalogue.admitted(transcript, path);
    const messages = (admitted?.messages ?? []).map((message): DatedMessage => ({
      ...message,
      at: message.at ?? now,
    }));
    const unmarked = memory.ledger.unmarked(
      messages.map(({ key }) => key),
      redoSince,
    );
    const lastAt = messages.at(-1)?.at ?? now;
    if (!admitted || unmarked.size === 0) return unread;
    // Several files may hold one conversation.
    const key = keyOf(admitted, path);
    found.set(key, { lastAt, turns: [...(found.get(key)?.turns ?? []), ...stretchesOf(messages, unmarked)] });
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
  candidates: readonly Candidate[],
): Promise<Bill> {
  let bill = openingBill(distiller);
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
    await yieldTurn();
  }
  return bill;
}
