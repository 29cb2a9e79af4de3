/** Reads what an agent is doing from the fields of a hook that fires around a tool call. */
import { resolve } from 'node:path';
import type { HookDialect } from '../../adapters/hook-dialect';
import type { Action } from '../../recall/actions/action';
import { errorLine } from '../../transcripts/error-line';
import { isJsonObject, isList } from '../../transcripts/json';
import { posixForm } from '../../text/windows-forms';

const PATH_FIELDS = ['file_path', 'notebook_path', 'filePath'];
const OUTPUT_FIELDS = ['stdout', 'stderr', 'llmContent'];
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;
/** Gemini CLI's wording. */
const FAILED_STATUS = /^Exit Code: [1-9]/m;
/** Commands whose output may quote an error without being one. */
const PRINTS_FILES = /^\s*(?:cd \S+ && )?(?:cat|sed|head|tail|nl|less|find|grep|rg|git (?:diff|log|show|grep)|gh|ls)\b/;

const textsOf = (value: unknown, fields: readonly string[]): string[] =>
  fields.flatMap((name) => {
    const field = isJsonObject(value) ? value[name] : undefined;
    return typeof field === 'string' && field !== '' ? field : [];
  });

/** Undefined for a tool that neither runs a command nor edits a file. */
export function toolActionOf(
  event: Record<string, unknown>,
  cwd: string,
  tools: HookDialect['tools'],
): Action | undefined {
  const { tool_name: tool, tool_input: input } = event;
  const [command] = textsOf(input, ['command', 'input']);
  if (tools.command.some((name) => name === tool))
    return command === undefined ? undefined : { command, files: [], errorOutput: errorOutputOf(event, command) };
  if (!tools.edit.some((name) => name === tool)) return undefined;

  const replacements = isJsonObject(input) && isList(input.replacements) ? input.replacements : [];
  const patched = Array.from(command?.matchAll(PATCHED_FILE) ?? [], ([, path = '']) => path.trim());
  const named = [input, ...replacements].flatMap((part) => textsOf(part, PATH_FIELDS));
  return { files: [...named, ...patched].map((path) => resolve(cwd, path)) };
}

/** What a command printed, if it failed. */
function errorOutputOf(
  { error, tool_response: response }: Record<string, unknown>,
  command: string,
): string | undefined {
  if (typeof error === 'string' && error !== '') return error;
  // Codex and Copilot give the output alone, with no exit status.
  if (typeof response === 'string') return PRINTS_FILES.test(posixForm(command)) ? undefined : response;
  const output = textsOf(response, OUTPUT_FIELDS).join('\n');
  // A pipe hides the status of a command that failed.
  return FAILED_STATUS.test(output) || errorLine(command, true, output) ? output : undefined;
}
