/** Splits a text around the first match of any of the query's words or "quoted phrases", ignoring case. */
export function splitAtMatch(text: string, query: string): [before: string, match: string, after: string] {
  const terms = [...query.matchAll(/"([^"]+)"|[^\s"]+/g)].map(([word, phrase]) => (phrase ?? word).trim());
  const patterns = terms
    .filter(Boolean)
    .map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\s+/g, '\\s+'));
  const { index = 0, 0: match = '' } = new RegExp(patterns.join('|'), 'iu').exec(text) ?? {};
  return [text.slice(0, index), match, text.slice(index + match.length)];
}
