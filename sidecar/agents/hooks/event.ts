import { isAbsolute } from 'node:path';
import * as z from 'zod';
import { WaymarkError } from '../../protocol/errors';
import type { Agent } from '../../protocol/kinds';
import { parseJson } from '../../system/json';
import { typedWords as typedInClaudeCode } from '../../transcripts/formats/claude-code-words';
import { typedWords as typedInCodex } from '../../transcripts/formats/codex-words';
import { shed } from '../../transcripts/shed';
import { DIALECTS, type Moment } from '../dialects';

export interface HookEvent {
  agent: Agent;
  /** The agent's own name for it. */
  name: string;
  moment: Moment;
  conversation: string;
  cwd: string;
  /** A file in a format that we read. It need not exist yet. */
  transcript?: string;
  /** The person's own words. Empty when a program wrote the prompt. */
  prompt: string;
}

const text = z.string().nullish();
const Named = z.looseObject({ hook_event_name: text, hookEventName: text });
const Fields = z.object({
  session_id: z.string().max(500).nullish(),
  sessionId: z.string().max(500).nullish(),
  cwd: text,
  transcript_path: text,
  prompt: text,
  source: text,
  agent_id: text,
});

const GEMINI_NUDGE = /^\s*(?:System: )?Please continue\.\s*$/;
const TYPED_WORDS: Record<Agent, (prompt: string) => string> = {
  'claude-code': typedInClaudeCode,
  codex: typedInCodex,
  copilot: (prompt) => prompt,
  gemini: (prompt) => (GEMINI_NUDGE.test(prompt) ? '' : prompt),
};

/** Gives nothing for an event that is none of ours, for a subagent's, and for a chat with no folder open. */
export function parseEvent(caller: Agent, input: string): HookEvent | undefined {
  const named = parseJson(input.trim(), Named);
  const name = named?.hook_event_name ?? named?.hookEventName;
  if (!name) throw badInput('is not a JSON object with a "hook_event_name"');
  const parsed = Fields.safeParse(named);
  if (!parsed.success) throw badInput(`has an unusable "${String(parsed.error.issues[0]?.path[0])}"`);
  const { session_id, sessionId, cwd, transcript_path: path, prompt, source, agent_id: subagent } = parsed.data;

  // VS Code can be set to run Claude Code's hooks as well as its own.
  const agent = path && /[\\/]github\.copilot-chat[\\/]/i.test(path) ? 'copilot' : caller;
  const { events } = DIALECTS[agent];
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
    // Copilot names a log that it writes for hooks alone. Its conversation is read from VS Code's own file.
    transcript: agent !== 'copilot' && path && isAbsolute(path) ? path : undefined,
    prompt: shed(TYPED_WORDS[agent](prompt ?? '')),
  };
}

/** The conversation's key in the catalogue. */
export function keyOfEvent({ agent, conversation }: HookEvent): string {
  return `${agent}:${conversation}`;
}

function badInput(fault: string): WaymarkError {
  return new WaymarkError('bad-input', `The hook's input ${fault}.`);
}
