/** Extracts what the user typed from all that Claude Code records under the role `user`. */
import { type JsonObject, asObject, nonEmptyString, textsOf } from '../../transcripts/json';
import type { Headless } from '../../transcripts/voices/headless';

const HARNESS_TEXT =
  /^\s*(?:<(?:bash-(?:input|stdout|stderr|notification)|local-command-\w+|user-prompt-submit-hook|task-notification)>|\{"task_id":|\[Request interrupted|Caveat: The messages below were generated|This session is being continued from a previous conversation)/;
const FROM_TEAMMATE = /^\s*(?:Another Claude session sent a message|<teammate-message[ >])/;
const SLASH_COMMAND = /^\s*<command-(?:name|message|args)>/;

/** The typed part of a prompt. Injected elements within a text are left for the draft to strip. */
export function typedText(content: unknown): string {
  return textsOf(content)
    .map((text) => (SLASH_COMMAND.test(text) ? commandWithArguments(text) : HARNESS_TEXT.test(text) ? '' : text))
    .filter((text) => text !== '')
    .join('\n');
}

export function isInterruption(content: unknown): boolean {
  return textsOf(content).some((text) => text.startsWith('[Request interrupted'));
}

/** The name of the slash command that a prompt runs. Empty for any other prompt. */
export function commandName(content: unknown): string {
  return elementText(textsOf(content).find((text) => SLASH_COMMAND.test(text)) ?? '', 'command-name');
}

/**
 * What sent a prompt, as far as its record says: the person, the agent's own background work, or another program, such
 * as a timer or another agent. A sender that is not known here is a program.
 */
export function senderOf(record: JsonObject, content: unknown): 'person' | 'background' | 'program' {
  const kind = (nonEmptyString(asObject(record.origin).kind) ?? nonEmptyString(record.turnOrigin))?.replace('_', '-');
  if (record.scheduledTaskId || record.turnOrigin === 'scheduled' || FROM_TEAMMATE.test(textsOf(content)[0] ?? ''))
    return 'program';
  if (kind === 'task-notification' || kind === 'auto-continuation' || kind === 'system') return 'background';
  if (kind && kind !== 'human' && kind !== 'sdk') return 'program';
  const hidden = record.isMeta === true || record.isVisibleInTranscriptOnly === true;
  return hidden || record.promptSource === 'system' ? 'background' : 'person';
}

/** Undefined when the prompt came through one of Claude Code's own interfaces, or its host vouches for a person. */
export function headlessIn({ entrypoint, origin, turnOrigin }: JsonObject): Headless | undefined {
  if (typeof entrypoint !== 'string' || asObject(origin).kind === 'human' || turnOrigin === 'human') return undefined;
  if (/^(?:sdk-cli|mcp)$|action/.test(entrypoint)) return 'cli';
  return entrypoint.startsWith('sdk') ? 'sdk' : undefined;
}

function commandWithArguments(text: string): string {
  const args = elementText(text, 'command-args');
  return args && `${elementText(text, 'command-name')} ${args}`;
}

function elementText(text: string, tag: string): string {
  const start = text.indexOf(`<${tag}>`);
  const end = text.lastIndexOf(`</${tag}>`);
  return start >= 0 && end > start ? text.slice(start + tag.length + 2, end).trim() : '';
}
