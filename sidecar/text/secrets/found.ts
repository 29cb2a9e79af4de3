/** Where a secret stands in a text. `end` is exclusive. */
export interface Found {
  start: number;
  end: number;
}

/** Matches a sticky pattern at one position. */
export function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** Every match of a global pattern that is never empty. `matchAll` copies its pattern, which costs more than most texts. */
export function matchesOf(pattern: RegExp, text: string): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  for (let match = matchAt(pattern, text, 0); match; match = pattern.exec(text)) matches.push(match);
  return matches;
}

/** The last `chars` of the line before a position. */
export function lineBefore(text: string, index: number, chars: number): string {
  const before = text.slice(Math.max(0, index - chars), index);
  return before.slice(before.lastIndexOf('\n') + 1);
}
