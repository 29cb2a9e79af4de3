import { randomUUID } from 'node:crypto';
import { stringOf } from '../../transcripts/json';
import type { ModelRequest } from '../wire/request';
import { storedConversationOf } from '../wire/sender';
import type { Prompt } from './prompts';
import type { Turn, TurnLog } from './turn-log';

/** A turn in the model's context. With no position, the provider holds it and the request does not. */
export interface Placed {
  turn: Turn;
  at?: number;
}

export interface Recognised {
  conversation: string;
  /** Oldest first. */
  context: Placed[];
  /** The turn of the request's last prompt, unless that is new. */
  current?: Turn;
  /** True when the context no longer has all that was said in the conversation. */
  compacted: boolean;
  /** True when the provider keeps the history. */
  stored: boolean;
}

/** Finds a request's earlier turns, by the name that its client gives the conversation or else by its prefix. */
export function recognise(
  log: TurnLog,
  { fields }: ModelRequest,
  prompts: readonly Prompt[],
  named?: string,
): Recognised {
  const previous = stringOf(fields.previous_response_id);
  const stored = previous !== undefined || storedConversationOf(fields) !== undefined;
  const found = stored ? undefined : latestKnown(log, prompts, named);
  const last = stored ? (previous ? log.ofResponse(previous) : lastAnswered(log, named)) : found?.turn;
  const lineage = log.lineage(last);
  const context = found ? place(lineage, prompts.slice(0, found.index + 1)) : lineage.map((turn) => ({ turn }));
  const current = (stored ? prompts.length === 0 : found?.index === prompts.length - 1) ? last : undefined;
  const restarted = last === undefined && named !== undefined && log.latestIn(named) !== undefined;
  return {
    conversation: named ?? (last && (current ?? !isBranchedAt(log, last)) ? last.conversation : randomUUID()),
    context: context.reverse(),
    current,
    compacted: restarted || context.length < lineage.length || last?.compacted === true,
    stored,
  };
}

/** A request that failed left nothing with the provider. */
function lastAnswered(log: TurnLog, conversation = ''): Turn | undefined {
  return log.lineage(log.latestIn(conversation)).find(({ replies }) => replies.length > 0);
}

/** Whether the conversation has already gone on from this turn another way. */
function isBranchedAt(log: TurnLog, turn: Turn): boolean {
  const latest = log.latestIn(turn.conversation);
  return latest !== undefined && latest !== turn && (latest.replies.length > 0 || latest.parent !== turn.id);
}

function latestKnown(log: TurnLog, prompts: readonly Prompt[], named?: string) {
  for (const [index, prompt] of [...prompts.entries()].reverse()) {
    const awaitsReply = index === prompts.length - 1 && prompt.reply === undefined;
    const candidates = awaitsReply && named === undefined && index === 0 ? [] : log.withPrompt(prompt.digest);
    const turn = awaitsReply ? retried(candidates, prompt, named) : likeliest(candidates, prompt, named);
    if (turn) return { turn, index };
  }
  return undefined;
}

/** A request that is sent again gets the same bytes. An opening prompt with no name begins a new conversation. */
function retried(turns: readonly Turn[], { prefix }: Prompt, named?: string): Turn | undefined {
  return turns.findLast((turn) => turn.prefix === prefix && nameOf(turn) === named);
}

/** A fork has another name, and a window that slides has another prefix, so any one sign will do. */
function likeliest(turns: readonly Turn[], { prefix, reply = '' }: Prompt, named?: string): Turn | undefined {
  let best: { turn?: Turn; score: number } = { score: 2 };
  for (const turn of turns) {
    const sameName = nameOf(turn) === named ? (named === undefined ? 1 : 8) : 0;
    const score = sameName + 4 * Number(turn.prefix === prefix) + 2 * Number(turn.replies.includes(reply));
    if (score >= best.score) best = { turn, score };
  }
  return best.turn;
}

const nameOf = ({ named, conversation }: Turn) => (named ? conversation : undefined);

/** Pairs turns with prompts from the last back. A turn whose prompt the client has dropped is left out. */
function place(lineage: readonly Turn[], prompts: readonly Prompt[]): Placed[] {
  const digests = prompts.map(({ digest }) => digest);
  const placed: Placed[] = [];
  for (const turn of lineage) {
    const index = digests.lastIndexOf(turn.prompt);
    if (index < 0) continue;
    placed.push({ turn, at: prompts[index]?.at });
    digests.length = index;
  }
  return placed;
}
