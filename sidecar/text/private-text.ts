export const PRIVATE = '[private]';

/** Attributes need a value, so that the placeholder `<private key>` is no tag. A Markdown editor may add backslashes. */
const TAG = /\\?<[ \t]{0,4}(\/)?[ \t]{0,4}private(?:\s{1,8}[\w-]{1,40}=[^<>]{0,200})?\s{0,8}\\?>/gi;

/**
 * Replaces each `<private>` element with `[private]`. Elements may nest, and one that is never closed runs to the end
 * of the text. `onRemoved` is given the content of each.
 */
export function withoutPrivate(text: string, onRemoved?: (content: string) => void): string {
  if (!text.includes('<')) return text;
  const tags = [...text.matchAll(TAG)];
  const lastClose = tags.findLast(([, slash]) => slash)?.index ?? -1;
  let kept = '';
  let from = 0;
  let depth = 0;
  for (const { 0: tag, 1: slash, index } of tags) {
    if (!slash) {
      if (index > lastClose && isMention(text, tag, index)) continue;
      if (depth++ > 0) continue;
      kept += text.slice(from, index) + PRIVATE;
      from = index + tag.length;
    } else if (depth > 0 && --depth === 0) {
      onRemoved?.(text.slice(from, index));
      from = index + tag.length;
    }
  }
  if (depth === 0) return kept + text.slice(from);
  onRemoved?.(text.slice(from));
  return kept;
}

export function hasPrivate(text: string): boolean {
  return withoutPrivate(text) !== text;
}

/** A tag that is alone in backticks, or a type's argument as in `Key<Private>`. */
function isMention(text: string, tag: string, index: number): boolean {
  const before = text.charAt(index - 1);
  return (before === '`' && text[index + tag.length] === '`') || (tag === '<Private>' && /\w/.test(before));
}
