import { isAbsolute } from 'node:path';
import * as z from 'zod';
import { WaymarkError } from '../../protocol/errors';
import type { Agent } from '../../protocol/kinds';
import { parseJson } from '../../system/json';
import { typedText } from '../../transcripts/typed-text';
import { HOOK_DIALECTS, type HookMoment } from '../hook-dialects';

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
}

const text = z.string().nullish();
const EventName = z.looseObject({ hook_event_name: text, hookEventName: text });
const Fields = z.object({
  session_id: z.string().max(500).nullish(),
  sessionId: z.string().max(500).nullish(),
  cwd: text,
  transcript_path: text,
  prompt: text,
  source: text,
  agent_id: text,
});

/**
 * Parses a hook's standard input. Returns undefined for an event that we do not use, a subagent's event, or a Copilot
 * chat with no folder open.
 */
export function parseHookEvent(caller: Agent, input: string): HookEvent | undefined {
  const named = parseJson(input.trim(), EventName);
  const name = named?.hook_event_name ?? named?.hookEventName;
  if (!name) throw badInput('is not a JSON object with a "hook_event_name"');
  const parsed = Fields.safeParse(named);
  if (!parsed.success) throw badInput(`has an unusable "${String(parsed.error.issues[0]?.path[0])}"`);
  const { session_id, sessionId, cwd, transcript_path: path, prompt, source, agent_id: subagent } = parsed.data;

  // VS Code can be set to run Claude Code's hooks as well as its own.
  const agent = path && /[\\/]github\.copilot-chat[\\/]/i.test(path) ? 'copilot' : caller;
  const { events } = HOOK_DIALECTS[agent];
  const moment = Object.hasOwn(events, name) ? events[name] : undefined;
  if (!moment || subagent || (agent === 'copilot' && !cwd)) return undefined;

  const conversation = session_id ?? sessionId;
  if (!conversation) throw badInput('has no "session_id"');
  if (!cwd || !isAbsolute(cwd)) throw badInput('has no absolute "cwd"');
  return {
    agent,
    name,
    moment: moment === 'start' && source === 'compact' ? 'compacted' : moment,
    conversation,
    cwd,
    // Copilot's path is a log written only for hooks. Its conversation is read from VS Code's own file.
    transcript: agent !== 'copilot' && path && isAbsolute(path) ? path : undefined,
    prompt: typedText(agent, prompt ?? ''),
  };
}

/** The conversation's key in the catalogue. */
export function conversationKeyOf({ agent, conversation }: HookEvent): string {
  return `${agent}:${conversation}`;
}

function badInput(fault: string): WaymarkError {
  return new WaymarkError('bad-input', `The hook's input ${fault}.`);
}
