import { randomUUID } from 'node:crypto';
import { nonEmptyString } from '../../transcripts/json';
import type { ModelRequest } from '../wire/model-request';
import { storedConversationOf } from '../wire/sender';
import type { LoggedTurn, TurnLog } from './turn-log';
import type { UserPrompt } from './user-prompts';

/**
 * A turn in the model's context. `at` is its index in the request, and is absent if the provider stores the history.
 */
export interface ContextTurn {
  turn: LoggedTurn;
  at?: number;
}

export interface ConversationMatch {
  conversation: string;
  /** Oldest first. */
  context: ContextTurn[];
  /** The turn of the request's last prompt, unless that is new. */
  current?: LoggedTurn;
  /** True when the client has dropped part of the conversation from the context. */
  compacted: boolean;
  /** True when the provider keeps the history. */
  stored: boolean;
}

/** Finds a request's earlier turns, by the conversation id that its client sends or else by its prefix. */
export function matchConversation(
  log: TurnLog,
  { fields }: ModelRequest,
  prompts: readonly UserPrompt[],
  clientId?: string,
): ConversationMatch {
  const previous = nonEmptyString(fields.previous_response_id);
  const stored = previous !== undefined || storedConversationOf(fields) !== undefined;
  const found = stored ? undefined : findLatestKnownTurn(log, prompts, clientId);
  const last = stored ? (previous ? log.ofResponse(previous) : lastAnswered(log, clientId)) : found?.turn;
  const lineage = log.lineage(last);
  const context = found
    ? pairWithPrompts(lineage, prompts.slice(0, found.index + 1))
    : lineage.map((turn) => ({ turn }));
  const current = (stored ? prompts.length === 0 : found?.index === prompts.length - 1) ? last : undefined;
  const restarted = last === undefined && clientId !== undefined && log.latestIn(clientId) !== undefined;
  return {
    conversation: clientId ?? (last && (current ?? !isBranchedAt(log, last)) ? last.conversation : randomUUID()),
    context: context.reverse(),
    current,
    compacted: restarted || context.length < lineage.length || last?.compacted === true,
    stored,
  };
}

/** Skips turns with no reply, since the provider stored nothing for a failed request. */
function lastAnswered(log: TurnLog, conversation = ''): LoggedTurn | undefined {
  return log.lineage(log.latestIn(conversation)).find(({ replies }) => replies.length > 0);
}

/** Whether the conversation already continued from this turn, which makes the new request a fork. */
function isBranchedAt(log: TurnLog, turn: LoggedTurn): boolean {
  const latest = log.latestIn(turn.conversation);
  return latest !== undefined && latest !== turn && (latest.replies.length > 0 || latest.parent !== turn.id);
}

function findLatestKnownTurn(log: TurnLog, prompts: readonly UserPrompt[], clientId?: string) {
  for (const [index, prompt] of [...prompts.entries()].reverse()) {
    const awaitsReply = index === prompts.length - 1 && prompt.reply === undefined;
    const candidates = awaitsReply && clientId === undefined && index === 0 ? [] : log.withPrompt(prompt.digest);
    const turn = awaitsReply ? findRetriedTurn(candidates, prompt, clientId) : bestMatch(candidates, prompt, clientId);
    if (turn) return { turn, index };
  }
  return undefined;
}

/** Matches a retried request to its turn, so that it gets the same insertions. */
function findRetriedTurn(
  turns: readonly LoggedTurn[],
  { prefix }: UserPrompt,
  clientId?: string,
): LoggedTurn | undefined {
  return turns.findLast((turn) => turn.prefix === prefix && clientIdOf(turn) === clientId);
}

/** Scores turns by id, prefix and reply. Any one is enough: a fork changes the id, and a sliding window the prefix. */
function bestMatch(
  turns: readonly LoggedTurn[],
  { prefix, reply = '' }: UserPrompt,
  clientId?: string,
): LoggedTurn | undefined {
  let best: { turn?: LoggedTurn; score: number } = { score: 2 };
  for (const turn of turns) {
    const sameName = clientIdOf(turn) === clientId ? (clientId === undefined ? 1 : 8) : 0;
    const score = sameName + 4 * Number(turn.prefix === prefix) + 2 * Number(turn.replies.includes(reply));
    if (score >= best.score) best = { turn, score };
  }
  return best.turn;
}

const clientIdOf = ({ named, conversation }: LoggedTurn) => (named ? conversation : undefined);

/** Pairs turns with prompts, latest first. A turn whose prompt the client has dropped is left out. */
function pairWithPrompts(lineage: readonly LoggedTurn[], prompts: readonly UserPrompt[]): ContextTurn[] {
  const digests = prompts.map(({ digest }) => digest);
  const placed: ContextTurn[] = [];
  for (const turn of lineage) {
    const index = digests.lastIndexOf(turn.prompt);
    if (index < 0) continue;
    placed.push({ turn, at: prompts[index]?.at });
    digests.length = index;
  }
  return placed;
}
