/** Cuts text to `limitChars`, ellipsis included, at a space if one is near the end. */
export function shorten(text: string, limitChars: number): string {
  if (text.length <= limitChars) return text;
  const space = text.lastIndexOf(' ', limitChars - 1);
  const kept = text.slice(0, space > limitChars * 0.7 ? space : limitChars - 1);
  return `${kept.replace(/[\ud800-\udbff]$/, '')}…`;
}

/** Cuts the middle out of a long text, since the request usually comes before or after a long paste. */
export function cutMiddle(text: string, limitChars: number): string {
  if (text.length <= limitChars) return text;
  const mark = '\n[… cut …]\n';
  const half = Math.max(1, Math.floor((limitChars - mark.length) / 2));
  return `${text.slice(0, half)}${mark}${text.slice(-half)}`.toWellFormed();
}
