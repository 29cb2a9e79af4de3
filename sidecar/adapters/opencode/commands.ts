/** OpenCode stores a slash command as its filled-in template, which would pass for the person's own words. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { parse } from 'jsonc-parser';
import { decodeText } from '../../text/decode';
import { type JsonObject, asObject, nonEmptyString } from '../../transcripts/json';

export interface TypedCommand {
  command: string;
  /** What was typed after its name. */
  words?: string;
}

/** The template of each custom command, by its name. */
export type Templates = readonly (readonly [command: string, template: string])[];

const INIT_TEMPLATE = /^Create or update `AGENTS\.md` for this repository\./;
const INIT_ARGUMENTS = /^User-provided focus or constraints.*\n([^]*?)^## /m;
const SKILL_TEMPLATE = /^Base directory for this skill: (?:.*[\\/])?(.+)\nRelative paths in this skill.*([^]*)/m;
/** Where a template takes the person's words, or a shell command's output. */
const PLACEHOLDER = /((?:(?:\$ARGUMENTS|\$\d+|!`[^`]+`)\s*)+)/;
/** A template with less fixed text than this could match what a person typed. */
const MIN_FIXED_CHARS = 20;
const FRONT_MATTER = /^---\n(?:[^]*?\n)?---(?:\n|$)/;
const USUAL_DATABASE = /^(.+)[\\/]\.local[\\/]share[\\/]opencode[\\/]/;

/** The plugin records what was typed. In a conversation that ran without it, a template is known by its text. */
export function commandBehind(text: string, metadata: JsonObject, templates: Templates): TypedCommand | undefined {
  const { command, words } = asObject(metadata.waymark);
  if (typeof command === 'string') return { command, words: nonEmptyString(words) };
  if (INIT_TEMPLATE.test(text)) return { command: 'init', words: INIT_ARGUMENTS.exec(text)?.[1] };
  const [, skill, rest] = SKILL_TEMPLATE.exec(text) ?? [];
  if (skill !== undefined) return { command: skill, words: rest };
  for (const [name, template] of templates) {
    const filled = wordsFilledInto(template, text.replaceAll('\r\n', '\n'));
    if (filled !== undefined) return { command: name, words: filled };
  }
  return undefined;
}

/** Undefined unless the text is that template. Words for which it has no place are added at its end. */
function wordsFilledInto(template: string, text: string): string | undefined {
  const pieces = template.split(PLACEHOLDER).map((piece) => piece.trim());
  if (pieces.filter((_, index) => index % 2 === 0).join('').length < MIN_FIXED_CHARS) return undefined;
  const words = new Set<string>();
  let position = 0;
  for (let index = 0; index < pieces.length; index += 2) {
    const [gap = '', fixed = ''] = [pieces[index - 1], pieces[index]];
    const found = fixed === '' && index > 0 ? text.length : text.indexOf(fixed, position);
    if (found < 0 || (index === 0 && found > 0)) return undefined;
    if (!gap.includes('!`')) words.add(text.slice(position, found).trim());
    position = found + fixed.length;
  }
  words.add(text.slice(position).trim());
  return [...words].filter(Boolean).join(' ');
}

/** The custom commands as they are now: the project's, and the user's if the database is in its usual place. */
export function customCommands(database: string, cwd = ''): Templates {
  const home = USUAL_DATABASE.exec(database)?.[1];
  const folders = home === undefined ? [] : [join(home, '.config', 'opencode')];
  for (let folder = cwd; isAbsolute(folder); folder = dirname(folder)) {
    folders.push(folder, join(folder, '.opencode'));
    if (folder === dirname(folder) || existsSync(join(folder, '.git'))) break;
  }
  return folders.flatMap((folder) => [...inConfig(folder), ...inFiles(folder)]);
}

function inConfig(folder: string): Templates {
  return readEach(folder, ['opencode.json', 'opencode.jsonc'], (path) =>
    Object.entries(asObject(asObject(parse(textOf(path))).command)).map(
      ([name, one]) => [name, nonEmptyString(asObject(one).template) ?? ''] as const,
    ),
  );
}

function inFiles(folder: string): Templates {
  return readEach(folder, /[\\/]\.?opencode$/.test(folder) ? ['command', 'commands'] : [], (commands) =>
    readdirSync(commands, { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith('.md'))
      .flatMap((name) =>
        readEach(commands, [name], (path) => [
          [name.slice(0, -'.md'.length).replaceAll('\\', '/'), textOf(path).replace(FRONT_MATTER, '')],
        ]),
      ),
  );
}

/** A file that is missing or cannot be read defines no command. */
function readEach(folder: string, names: string[], read: (path: string) => Templates): Templates {
  return names.flatMap((name) => {
    try {
      return existsSync(join(folder, name)) ? read(join(folder, name)) : [];
    } catch {
      return [];
    }
  });
}

const textOf = (path: string) => decodeText(readFileSync(path), path).replaceAll('\r\n', '\n');
