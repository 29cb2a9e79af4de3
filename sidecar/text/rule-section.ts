/** The marked section of AGENTS.md or CLAUDE.md: a rule to a line, each ending in a comment with its note's name. */

const START = '<!-- waymark:rules -->';
const END = '<!-- /waymark:rules -->';
const HEADING = ['## Rules', ''];
const MARKER = /^<!-- \/?waymark:rules -->/gm;
const ENTRY = /^[-*+] +(.*) <!-- waymark: (.+) -->\s*$/;

/** A rule as the section words it. It cannot open a comment, nor import a file with `@path`. */
export function ruleLine({ body, applies }: { body: string; applies?: { to: string[] } }): string {
  const scope = applies?.to.length ? `For ${applies.to.map((one) => `\`${one}\``).join(', ')}: ` : '';
  return (scope + body)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .replaceAll('<!--', '&lt;!--')
    .replace(/`[^`]*`|(?<!\S)@[^\s`]*[^\s`.,;:!?]/g, (found) => (found.startsWith('@') ? `\`${found}\`` : found))
    .trim();
}

/** Where the section lies. `broken` if its markers are not one pair, in order. */
function locate(text: string): { from: number; to: number } | 'broken' | undefined {
  const [start, end, ...others] = text.matchAll(MARKER);
  if (!start) return undefined;
  if (start[0] !== START || end?.[0] !== END || others.length > 0) return 'broken';
  return { from: start.index, to: end.index + END.length };
}

export const hasBrokenSection = (text: string) => locate(text) === 'broken';

/** Each rule's line, by its note's handle. */
export function rulesIn(text: string): Map<string, string> {
  const place = locate(text);
  const lines = typeof place === 'object' ? text.slice(place.from, place.to).split(/\r\n?|\n/) : [];
  return new Map(
    lines.flatMap((line) => {
      const [, rule = '', handle] = ENTRY.exec(line) ?? [];
      return handle === undefined ? [] : [[handle, rule]];
    }),
  );
}

/**
 * Sets the lines of these rules, or with undefined removes them. Every other byte stays, within the section too. A new
 * section goes at the end, and one that is left empty is taken away with the blank line before it.
 */
export function withRules(text: string, changes: ReadonlyMap<string, string | undefined>): string {
  const eol = /\r\n?|\n/.exec(text)?.[0] ?? '\n';
  const blank = [START, '', ...HEADING, '', END].join(eol);
  const place = locate(text);
  if (place === 'broken') return text;
  const [head, section, tail] = place
    ? [text.slice(0, place.from), text.slice(place.from, place.to), text.slice(place.to)]
    : text.endsWith(eol) || text === ''
      ? [text && text + eol, blank, eol]
      : [text + eol + eol, blank, ''];

  const entry = (handle: string) => {
    const rule = changes.get(handle);
    return rule === undefined ? '' : `- ${rule} <!-- waymark: ${handle} -->${eol}`;
  };
  const present = rulesIn(text);
  const lines = section.split(/(?<=\n|\r(?!\n))/).map((line) => {
    const [, rule, handle = ''] = ENTRY.exec(line) ?? [];
    return changes.has(handle) && changes.get(handle) !== rule ? entry(handle) : line;
  });
  const added = [...changes.keys()].filter((handle) => !present.has(handle)).map(entry);
  const edited = lines.toSpliced(lines.at(-2) === eol ? -2 : -1, 0, ...added).join('');
  if (edited !== blank) return head + edited + tail;
  const before = head.endsWith(eol + eol) ? head.slice(0, -2 * eol.length) : head;
  return !place ? text : before === head ? head + tail.replace(eol, '') : before + tail;
}
