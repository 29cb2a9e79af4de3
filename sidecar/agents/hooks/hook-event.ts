import { isAbsolute } from 'node:path';
import * as z from 'zod';
import { ADAPTERS } from '../../adapters';
import type { HookMoment } from '../../adapters/hook-dialect';
import { WaymarkError } from '../../protocol/errors';
import { AGENTS, type Agent } from '../../protocol/kinds';
import type { ConversationRef } from '../../protocol/recall';
import type { Action } from '../../recall/actions/action';
import { isJsonObject, type JsonObject, nonEmptyString, parseJson } from '../../transcripts/json';
import { typedText } from '../../transcripts/typed-text';
import { toolActionOf } from './tool-action';

export interface HookEvent {
  agent: Agent;
  /** The agent's own name for the event. */
  name: string;
  moment: HookMoment;
  conversation: string;
  cwd: string;
  /** The transcript's path, if it is in a format that we read. The file need not exist yet. */
  transcript?: string;
  /** What the user typed. Empty when the agent wrote the prompt itself. */
  prompt: string;
  /** The id of the subagent that it fired in, whose context is apart from the conversation's. */
  subagent?: string;
  /** Set at the moment `action`, if the tool runs a command or edits a file. */
  action?: Action;
  /** Equal for two hooks that fire at one event, in an agent that can have Waymark's hooks twice. */
  id?: string;
  /** At the moment `sending`, the prompt as the model is about to get it. */
  sentPrompt?: string;
  /** The whole input, in the usual form. */
  input: JsonObject;
}

const UNNAMED = 'is not a JSON object with a "hook_event_name"';
const text = z.string().nullish();
const Fields = z.object({
  session_id: z.string().max(500).nullish(),
  sessionId: z.string().max(500).nullish(),
  cwd: text,
  transcript_path: text,
  prompt: text,
  source: text,
  event_id: text,
  sent_prompt: text,
  agent_id: z.string().max(500).nullish(),
});

/**
 * Parses a hook's standard input. Returns undefined for an event that we do not use, a subagent's prompt or
 * reply, or one that the agent's dialect ignores.
 */
export function parseHookEvent(caller: Agent, input: string): HookEvent | undefined {
  const given = parseJson(input.trim());
  if (!isJsonObject(given)) throw badInput(UNNAMED);
  const agent = AGENTS.find((one) => ADAPTERS[one].hooks.claims?.(given)) ?? caller;
  const dialect = ADAPTERS[agent].hooks;
  const named = dialect.read ? dialect.read(given, agent !== caller) : given;
  if (!named) return undefined;
  const name = nonEmptyString(named.hook_event_name ?? named.hookEventName);
  if (!name) throw badInput(UNNAMED);
  const parsed = Fields.safeParse(named);
  if (!parsed.success) throw badInput(`has an unusable "${String(parsed.error.issues[0]?.path[0])}"`);
  const { session_id, sessionId, cwd, transcript_path: path, prompt, source, agent_id: subagent } = parsed.data;

  const moment = Object.hasOwn(dialect.events, name) ? dialect.events[name] : undefined;
  if (!moment) return undefined;
  const isCompacted = moment === 'start' && source === 'compact';
  if (subagent ? moment !== 'subagent' && moment !== 'action' && !isCompacted : moment === 'subagent') return undefined;

  const conversation = session_id ?? sessionId;
  if (!conversation) throw badInput('has no "session_id"');
  if (!cwd || !isAbsolute(cwd)) throw badInput('has no absolute "cwd"');
  return {
    agent,
    name,
    moment: isCompacted ? 'compacted' : moment,
    conversation,
    cwd,
    transcript: path && isAbsolute(path) ? path : undefined,
    prompt: typedText(agent, prompt ?? ''),
    subagent: subagent === '' ? undefined : (subagent ?? undefined),
    action: moment === 'action' ? toolActionOf(named, cwd, dialect.tools) : undefined,
    id: parsed.data.event_id ?? undefined,
    sentPrompt: parsed.data.sent_prompt ?? undefined,
    input: named,
  };
}

export function conversationRefOf({ agent, conversation, subagent }: HookEvent): ConversationRef {
  return { source: agent, id: conversation, ...(subagent && { subagent }) };
}

/** The conversation's key in the catalogue. */
export function conversationKeyOf({ agent, conversation }: HookEvent): string {
  return `${agent}:${conversation}`;
}

function badInput(fault: string): WaymarkError {
  return new WaymarkError('bad-input', `The hook's input ${fault}.`);
}
