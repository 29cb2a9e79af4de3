import { scrub } from '../text/scrub';
import { fieldsOf, isFields, isList, parseJson, stringOf } from './json';
import { cut, shed } from './shed';
import type { ToolCall } from './transcript';

const MAX_CHARS = 2000;
/** Text is scrubbed well past the cut, so that the cut cannot leave half a credential unrecognised. */
const SCRUBBED_CHARS = MAX_CHARS + 4096;
const MAX_PATHS = 50;

const SHELL_TOOL = /bash|shell|terminal|exec|command|^(?:run|sh|cmd)$/i;
const WRITING_TOOL = /write|edit|patch|replace|create_?file|insert|delete_?file/i;
const CARVING_TOOL = /waymark.*(?:remember|carve)|^(?:remember|carve)$/i;
const MESSAGING_TOOL = /^send_?(?:message|input)$/i;
const PATH_FIELDS = ['file_path', 'filePath', 'notebook_path', 'absolute_path', 'path', 'filename', 'file', 'paths'];
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

/** What is kept of a call to any agent's tool. `input` is its arguments: an object, its JSON, or free text. */
export function describeCall(name: string, input: unknown, cwd?: string, shownTools?: ReadonlySet<string>): ToolCall {
  const args = typeof input === 'string' && input.startsWith('{') ? (parseJson(input) ?? input) : input;
  const fields = fieldsOf(args);
  const call: ToolCall = { name: scrub(cut(name, 200)) };

  const command = SHELL_TOOL.test(name) ? commandLine(fields.command ?? fields.cmd) : undefined;
  const patch = /patch/i.test(name)
    ? (fields.input ?? fields.patch ?? args)
    : command?.startsWith('apply_patch') && command;
  const patched = typeof patch === 'string' ? Array.from(patch.matchAll(PATCHED_FILE), (match) => match[1]) : [];
  if (command && patched.length === 0) call.command = excerpt(command);

  const named = new Array<unknown>()
    .concat(patched, ...PATH_FIELDS.map((field) => fields[field]))
    .map(stringOf)
    .filter((path) => path !== undefined);
  if (named.length > 0) {
    call.paths = [...new Set(named)].slice(0, MAX_PATHS).map((path) => excerpt(relativeTo(cwd, path)));
    if (patched.length > 0 || (WRITING_TOOL.test(name) && fields.command !== 'view')) call.wrote = true;
  }

  if (CARVING_TOOL.test(name) || MESSAGING_TOOL.test(name)) call.deliberate = true;
  if (call.deliberate || shownTools?.has(name)) call.shown = excerpt(asText(args));
  return call;
}

/** A command is a line, or a list of words that may only wrap a line in `bash -lc`. */
function commandLine(command: unknown): string | undefined {
  if (!isList(command)) return stringOf(command);
  const words = command.filter((word) => typeof word === 'string');
  if (words.length === 3 && /^-(?:l?c|Command)$/.test(words[1] ?? '')) return words[2];
  return words.map((word) => (/\s/.test(word) && words[0] !== 'apply_patch' ? `'${word}'` : word)).join(' ');
}

/** The transcript may come from another system, so this cannot use the local rules for paths. */
function relativeTo(cwd: string | undefined, path: string): string {
  if (!cwd) return path;
  const windows = /^(?:[a-z]:|\\\\)/i.test(cwd);
  const slashed = windows ? path.replaceAll('\\', '/') : path;
  const root = (windows ? cwd.replaceAll('\\', '/') : cwd).replace(/\/?$/, '/');
  const head = `${slashed}/`.slice(0, root.length);
  const inside = windows ? head.toLowerCase() === root.toLowerCase() : head === root;
  return inside ? slashed.slice(root.length) || '.' : path;
}

/** One argument a line, with strings as they are: the scrubber would miss credentials behind JSON's escapes. */
function asText(value: unknown, depth = 0): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  if (depth > 8) return '';
  if (isList(value)) return value.map((item) => asText(item, depth + 1)).join('\n');
  if (!isFields(value)) return '';
  return Object.entries(value)
    .map(([field, item]) => `${field}: ${asText(item, depth + 1)}`)
    .join('\n');
}

function excerpt(text: string): string {
  return cut(scrub(shed(cut(text, SCRUBBED_CHARS))), MAX_CHARS);
}
