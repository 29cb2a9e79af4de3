import type * as Yaml from 'yaml';

type Fields = Record<string, unknown>;

const FRONT_MATTER = /^---[^\S\n]*\n((?:.*\n)*?)---[^\S\n]*(?:\n|$)/;
/** A `key: value` line, with any lines below it that are indented further. */
const ENTRY = /^( *)([^\s#:-][^:\n]*):[^\S\n]*(\S.*(?:\n\1 .*)*)/gm;
const ONE_WORD = /^[\w-]+$/;
/** The fields that hold words, and the `#` that belongs to them. After a name, "# " still starts a comment. */
const PROSE_FIELDS = new Map([
  ['name', /#\S/],
  ['description', /^#\S|^[^#][^]*#/],
]);

/**
 * Splits Markdown into its YAML front matter and its trimmed body. Every scalar is a string. `source` is the front
 * matter as written. Text between two `---` rules that is not a list of fields stays in the body, so nothing is lost.
 */
export function parseFrontMatter(text: string): { fields: Fields; body: string; source: string } {
  const content = text.replace(/\r\n?/g, '\n').trim();
  const [whole = '', source = ''] = FRONT_MATTER.exec(content) ?? [];
  const prose = keepHashesInProse(source);
  const fields = source === '' ? undefined : (parseFields(prose) ?? parseFields(quoteInvalidValues(prose)));
  // A sentence with a colon in it is valid YAML too.
  if (!fields || !Object.keys(fields).some((key) => ONE_WORD.test(key)))
    return { fields: {}, body: content, source: '' };
  return { fields, body: content.slice(whole.length).trim(), source };
}

/** YAML starts a comment at " #", but `description: Fix PR #123` means all of its words. */
function keepHashesInProse(source: string): string {
  return source.replace(ENTRY, (entry, indent: string, key: string, value: string) => {
    const isText = PROSE_FIELDS.get(key.trim().toLowerCase())?.test(value) && !/^["'>|]/.test(value);
    return isText ? quoted(indent, key, value) : entry;
  });
}

const quoted = (indent: string, key: string, value: string) =>
  `${indent}${key}: ${JSON.stringify(value.replace(/\s+/g, ' ').trim())}`;

/** People and models write values that YAML refuses, such as `globs: *.ts` or `description: Use this: not that`. */
function quoteInvalidValues(source: string): string {
  return source.replace(ENTRY, (entry, indent: string, key: string, value: string) =>
    parseFields(entry) ? entry : quoted(indent, key, value),
  );
}

/** Undefined unless the text is a valid YAML mapping. */
function parseFields(source: string): Fields | undefined {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- Loaded on first use, to keep it off the cold start.
  const { parse } = require('yaml') as typeof Yaml;
  try {
    const value: unknown = parse(source, { schema: 'failsafe', logLevel: 'error' });
    return typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as Fields) : undefined;
  } catch {
    return undefined;
  }
}
