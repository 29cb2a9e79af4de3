import { INSTRUCTION_MODES, type InstructionMode } from '../protocol/instructions';

const RULE = String.raw`---[^\S\n]*`;
const MODE_KEY = String.raw`["']?mode["']?[^\S\n]*:`;
/** Between two rules, lines that each have a key, go on from one, or are comments or blank. */
const FRONT_MATTER = new RegExp(String.raw`^${RULE}\n((?:(?:[^\s#-][^:\n]*:.*|[ \t#-].*|)\n)*?)${RULE}(?:\n|$)`);
const MODE_LINE = new RegExp(`^${MODE_KEY}(.*)\n`, 'im');
const STRAY_MODE = new RegExp(String.raw`^${RULE}\n+(?:.+\n)*?[ \t]*${MODE_KEY}`, 'i');

/** Parts a file's text into the lines of its front matter and what follows. */
export function split(content: string): { head: string; body: string } {
  const lines = content.replace(/\r\n?/g, '\n').trimStart();
  const [whole = '', indented = ''] = FRONT_MATTER.exec(lines) ?? [];
  const head = indented.replace(new RegExp(`^${/^[ \t]*/.exec(indented)?.[0] ?? ''}`, 'gm'), '');
  // A rule above and below a list is Markdown, and no front matter.
  const isMatter = /^[\w-]+:/m.test(indented) || MODE_LINE.test(head);
  return isMatter ? { head, body: lines.slice(whole.length).trim() } : { head: '', body: lines.trim() };
}

export const namesMode = (head: string) => MODE_LINE.test(head);

/** Undefined if the front matter names no mode, or an unknown one. */
export function modeIn(head: string): InstructionMode | undefined {
  const word = MODE_LINE.exec(head)?.[1]?.replace(/#.*|["'“”‘’\s]/g, '');
  return INSTRUCTION_MODES.find((mode) => mode === word?.toLowerCase());
}

/** Front matter with this mode in place of any other. */
export function withMode(head: string, mode: InstructionMode): string {
  return `---\nmode: ${mode}\n${head.replace(MODE_LINE, '')}---\n\n`;
}

/** Whether a body opens with what was meant as front matter. Sent as text, a manual instruction would be automatic. */
export const hasStrayMode = (body: string) => STRAY_MODE.test(body);
