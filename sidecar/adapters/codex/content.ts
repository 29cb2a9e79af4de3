/** Extracts what the user typed from all that Codex records under the role `user`, and says who sent it. */
import { type JsonObject, asObject, nonEmptyString, textsOf } from '../../transcripts/json';
import type { Headless } from '../../transcripts/voices/headless';
import { repliesIn } from './decisions';

const HARNESS_TEXT =
  /^\s*(?:# AGENTS\.md instructions|<(?:environment_context|user_instructions|user_shell_command|user_action|turn_aborted|skill|hook_prompt|goal_context)[ >])/;
const EDITOR_CONTEXT =
  /^\s*# (?:Context from my IDE|Files mentioned|Selected text|Review findings|Diff comments|In app browser)/i;
const FIRST_REQUEST_HEADING = '## My request for Codex:';
const REQUEST_HEADING = /^## My request(?: for \w+)?:/gm;

/** A scheduled task, another agent's message, and the template behind `/init`. */
const PROGRAMS_PROMPT =
  /^(?:Automation: .*\r?\nAutomation ID: |<(?:heartbeat|codex_delegation)[ >]|Message Type: \w+\r?\nTask name: |Generate a file named AGENTS\.md that serves as a contributor guide)/;
/** Each host names its own triggers. A goal's turn is not among these, since it carries on the person's work. */
const PROGRAMS_TRIGGER = /automation|schedul|heartbeat|cron|subscription|^app_tool/;
const HELPER_THREAD = /^(?:subagent|guardian|memory_consolidation|thread_title)/;

/** A prompt without the parts that Codex injects. Message keys are made from it, so its result must never change. */
export function sentText(content: unknown): string {
  const text = textsOf(content)
    .filter((part) => !HARNESS_TEXT.test(part) && !/^<\/?image\b[^>]*>$/.test(part))
    .join('\n');
  const heading = text.indexOf(FIRST_REQUEST_HEADING);
  const framed = heading >= 0 && (EDITOR_CONTEXT.test(text) || heading === 0 || text[heading - 1] === '\n');
  return framed ? text.slice(heading + FIRST_REQUEST_HEADING.length) : text;
}

/**
 * The desktop app and the editor extension put open files and selections before the request. A selection may hold the
 * request's heading too, so the last one counts.
 */
export function requestIn(content: unknown): string {
  const whole = textsOf(content).join('\n');
  const sent = sentText(content);
  const heading = Array.from(sent.matchAll(REQUEST_HEADING)).at(-1);
  const framed = heading && (EDITOR_CONTEXT.test(whole) || /^\s*(?:# .*:\r?\n|<[\w-]+[ >]|## My request)/.test(sent));
  return framed ? sent.slice(heading.index + heading[0].length) : sent;
}

/** A prompt's text as the reader keeps it. */
export function typedText(content: unknown): string {
  const request = requestIn(content);
  const replies = repliesIn(request, new Map());
  return replies ? replies.map(({ text }) => text.trim()).join('\n') : request;
}

export function isProgramsText(prompt: string): boolean {
  return PROGRAMS_PROMPT.test(prompt.trimStart());
}

/** Whether a timer or another agent started the turn that this event opens. */
export function isProgramsTurn({ turn_attribution: attribution }: JsonObject): boolean {
  const { turn_trigger: trigger, initiating_agent_path: agent } = asObject(attribution);
  return nonEmptyString(agent) !== undefined || PROGRAMS_TRIGGER.test(nonEmptyString(trigger) ?? '');
}

/** Whether Codex opened this thread for a subagent or for work of its own. */
export function isHelperThread({ source, thread_source: kind }: JsonObject): boolean {
  const from = asObject(source);
  return 'subagent' in from || 'internal' in from || HELPER_THREAD.test(nonEmptyString(kind) ?? '');
}

/** Undefined when the prompt came through one of Codex's own interfaces. A thread may be resumed in another way than it began. */
export function headlessIn({ source, originator }: JsonObject, turn: JsonObject): Headless | undefined {
  const sdk = /sdk/i.test(nonEmptyString(originator) ?? '');
  const trigger = asObject(turn.turn_attribution).turn_trigger;
  if (trigger === 'user' || trigger === 'composer') return undefined;
  if (sdk) return 'sdk';
  return trigger === 'exec' || source === 'exec' || source === 'mcp' || originator === 'codex_exec' ? 'cli' : undefined;
}

/** Whether a response item says that Codex itself wrote it. */
export function isInjected({ internal_chat_message_metadata_passthrough: metadata }: JsonObject): boolean {
  const kinds = textsOf(asObject(metadata).content_item_kinds);
  return kinds.length > 0 && !kinds.some((kind) => kind.startsWith('user.') || kind === 'unknown');
}
