/** Tells apart what the person, a tool and Copilot's runtime itself put into a prompt or a result. */
import { asObject, type JsonObject, nonEmptyString, textsOf } from '../../transcripts/json';
import type { Headless } from '../../transcripts/voices/headless';

const RUNTIME_PROMPT = /^(?:<system_notification>|You have not yet marked the task as complete)/;
const PLAN_MODE = /^\[\[PLAN\]\] (?:I want to create an implementation plan\.[^]*?\nMy request: )?/;
const SKILL = /^The user explicitly invoked the "(\/[^"\s]+)" skill\./;
const SKILL_ARGUMENTS = /\nARGUMENTS: ((?:(?!\nARGUMENTS: )[^])*)\n<\/skill-context>\s*$/;
const HOOK_GUIDANCE = /\n\nTool "[^"\n]+" \w+\. Additional guidance from \w+ hooks:\n[^]*/;
const EXIT_CODE = /<(?:shellId: \S+ completed|exited) with exit code (-?\d+)>\s*$/;

/** What was typed, from a hook's prompt. That is the model's version, with a skill or a mode spelt out. */
export function typedText(content: unknown): string {
  const text = textsOf(content).join('\n');
  const skill = SKILL.exec(text)?.[1];
  if (skill === undefined) return RUNTIME_PROMPT.test(text) ? '' : text.replace(PLAN_MODE, '');
  const words = SKILL_ARGUMENTS.exec(text)?.[1];
  return words ? `${skill} ${words}` : '';
}

export const isBareCommand = (text: string) => /^\/[\w:.-]+\s*$/.test(text);

/** Who sent a `user.message`. The runtime's own go on with the turn, and a sender that is not known is a program. */
export function senderOf({ source, isAutopilotContinuation }: JsonObject): 'person' | 'runtime' | 'program' {
  const name = nonEmptyString(source) ?? 'user';
  if (isAutopilotContinuation === true || /^(?:autopilot|system|skill|instruction|hook)/.test(name)) return 'runtime';
  return name === 'user' ? 'person' : 'program';
}

function clientOf({ metadata }: JsonObject): string {
  return nonEmptyString(asObject(asObject(asObject(metadata).variables).gitCommitTrailer).clientName) ?? '';
}

/** Whether a `system.message` is of VS Code's Copilot harness. */
export const isEditorsSession = (systemMessage: JsonObject) => clientOf(systemMessage).startsWith('vscode');

/** From a `system.message`. Undefined when the run has one of Copilot's own interfaces. */
export function headlessIn(systemMessage: JsonObject): Headless | undefined {
  const opening = nonEmptyString(systemMessage.content)?.slice(0, 300) ?? '';
  if (opening.includes('running in non-interactive mode')) return 'cli';
  const isOwn = opening.includes('GitHub Copilot CLI') || clientOf(systemMessage).startsWith('github/');
  return isOwn || isEditorsSession(systemMessage) ? undefined : 'sdk';
}

/** What a tool gave the model, without what hooks added to it. */
export function resultText({ result, error }: JsonObject): string {
  return textsOf(asObject(result).content ?? asObject(error).message)
    .join('\n')
    .replace(HOOK_GUIDANCE, '');
}

/** Undefined for a command that is still running. */
export function exitCodeOf({ shellExecution }: JsonObject, output: string): number | undefined {
  const { exitCode } = asObject(shellExecution);
  if (typeof exitCode === 'number') return exitCode;
  const printed = EXIT_CODE.exec(output.slice(-200))?.[1];
  return printed === undefined ? undefined : Number(printed);
}
