import { scrub } from '../text/scrub';
import { asObject, isJsonObject, isList, parseJson, nonEmptyString } from './json';
import { stripInjected } from './strip-injected';
import type { ToolCall } from './transcript';

const MAX_CHARS = 2000;
/** Scrubbing sees more than is kept, so that truncation cannot leave half a credential unrecognised. */
const SCRUBBED_CHARS = MAX_CHARS + 4096;
const MAX_PATHS = 50;

const SHELL_TOOL = /bash|shell|terminal|exec|command|^(?:run|sh|cmd)$/i;
const WRITING_TOOL = /write|edit|patch|replace|^create$|create_?file|insert|delete_?file/i;
const CARVING_TOOL = /waymark.*(?:remember|carve)|^(?:remember|carve)$/i;
const MESSAGING_TOOL = /^send_?(?:message|input)$/i;
const PATH_FIELDS = ['file_path', 'filePath', 'notebook_path', 'absolute_path', 'path', 'filename', 'file', 'paths'];
/** What stands between a shell and its line, for sh, PowerShell and cmd. */
const SHELL_FLAGS = /^(?:-(?:No[A-Za-z]+|ExecutionPolicy \w+) )*-(?:l?c|Command)$|^(?:\/[dsDS] )*\/[cC]$/;
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

/** Reduces a call to any agent's tool to the fields that are stored. `input` is its arguments: an object, its JSON, or free text. */
export function describeCall(name: string, input: unknown, cwd?: string, shownTools?: ReadonlySet<string>): ToolCall {
  const args = typeof input === 'string' && input.startsWith('{') ? (parseJson(input) ?? input) : input;
  const fields = asObject(args);
  const call: ToolCall = { name: scrub(truncate(name, 200)) };

  const command = SHELL_TOOL.test(name) ? commandLine(fields.command ?? fields.cmd) : undefined;
  const patch = /patch/i.test(name)
    ? (fields.input ?? fields.patch ?? fields.patchText ?? args)
    : command?.startsWith('apply_patch') && command;
  const patched = typeof patch === 'string' ? Array.from(patch.matchAll(PATCHED_FILE), (match) => match[1]) : [];
  if (command && patched.length === 0) call.command = scrubbedExcerpt(command);

  const paths = new Array<unknown>()
    .concat(patched, ...PATH_FIELDS.map((field) => fields[field]))
    .map(nonEmptyString)
    .filter((path) => path !== undefined);
  if (paths.length > 0) {
    call.paths = [...new Set(paths)].slice(0, MAX_PATHS).map((path) => scrubbedExcerpt(relativeTo(cwd, path)));
    if (patched.length > 0 || (WRITING_TOOL.test(name) && fields.command !== 'view')) call.wrote = true;
  }

  if (CARVING_TOOL.test(name) || MESSAGING_TOOL.test(name)) call.deliberate = true;
  if (call.deliberate || shownTools?.has(name)) call.shown = scrubbedExcerpt(argumentsAsText(args));
  return call;
}

/** A command comes as a string or as an argv list. A `bash -lc LINE` wrapper is reduced to its line. */
function commandLine(command: unknown): string | undefined {
  if (!isList(command)) return nonEmptyString(command);
  const words = command.filter((word) => typeof word === 'string');
  if (SHELL_FLAGS.test(words.slice(1, -1).join(' '))) return words.at(-1);
  return words.map((word) => (/\s/.test(word) && words[0] !== 'apply_patch' ? `'${word}'` : word)).join(' ');
}

/** The transcript may come from another system, so `node:path` cannot be used. */
function relativeTo(cwd: string | undefined, path: string): string {
  if (!cwd) return path;
  const windows = /^(?:[a-z]:|\\\\)/i.test(cwd);
  const slashed = windows ? windowsPath(path) : path;
  const root = (windows ? windowsPath(cwd) : cwd).replace(/\/?$/, '/');
  const head = `${slashed}/`.slice(0, root.length);
  const inside = windows ? head.toLowerCase() === root.toLowerCase() : head === root;
  if (inside) return slashed.slice(root.length) || '.';
  return windows && !/^(?:[a-z]:|\/)/i.test(slashed) ? slashed.replace(/^\.\//, '') : path;
}

/** One spelling for `C:\a`, the long form `\\?\C:\a`, and Git Bash's `/c/a`. */
function windowsPath(path: string): string {
  return path
    .replaceAll('\\', '/')
    .replace(/^\/\/\?\//, '')
    .replace(/^\/([a-z]):?(?=\/)/i, '$1:');
}

/** One argument a line, with strings as they are: the scrubber would miss credentials behind JSON's escapes. */
function argumentsAsText(value: unknown, depth = 0): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  if (depth > 8) return '';
  if (isList(value)) return value.map((item) => argumentsAsText(item, depth + 1)).join('\n');
  if (!isJsonObject(value)) return '';
  return Object.entries(value)
    .map(([field, item]) => `${field}: ${argumentsAsText(item, depth + 1)}`)
    .join('\n');
}

/** At most `chars` UTF-16 units, without splitting a surrogate pair. */
function truncate(text: string, chars: number): string {
  if (text.length <= chars) return text;
  const last = text.charCodeAt(chars - 1);
  return text.slice(0, last >= 0xd800 && last < 0xdc00 ? chars - 1 : chars);
}

function scrubbedExcerpt(text: string): string {
  return truncate(scrub(stripInjected(truncate(text, SCRUBBED_CHARS))), MAX_CHARS);
}
