/** Reads and writes the `mode` field of an instruction's front matter. */
import { INSTRUCTION_MODES, type InstructionMode } from '../protocol/instructions';

const MODE_KEY = String.raw`["']?mode["']?[^\S\n]*:`;
const UNPARSED_MODE = new RegExp(String.raw`^---[^\S\n]*\n+(?:.+\n)*?[ \t]*${MODE_KEY}`, 'i');

/** Undefined when there is no `mode` field. Case and curly quotes are ignored. */
export function modeIn(fields: Record<string, unknown>): InstructionMode | 'unknown' | undefined {
  const [key, value] = Object.entries(fields).find(([name]) => name.toLowerCase() === 'mode') ?? [];
  if (key === undefined) return undefined;
  const word = typeof value === 'string' ? value.replace(/#.*|["'“”‘’\s]/g, '').toLowerCase() : '';
  return INSTRUCTION_MODES.find((mode) => mode === word) ?? 'unknown';
}

/** Front matter with this mode in place of any other. Its other lines stay as the user wrote them. */
export function frontMatterWithMode(source: string, mode: InstructionMode): string {
  const indent = /^( *)[^\s#]/m.exec(source)?.[1] ?? '';
  const otherLines = source
    .replace(new RegExp(`^${indent}`, 'gm'), '')
    .replace(new RegExp(String.raw`^${MODE_KEY}.*\n(?: .*\n)*`, 'im'), '');
  return `---\nmode: ${mode}\n${otherLines}---\n\n`;
}

/** Whether a body starts with malformed front matter that has a mode. Ignoring it could make a manual one automatic. */
export const hasUnparsedMode = (body: string) => UNPARSED_MODE.test(body);
