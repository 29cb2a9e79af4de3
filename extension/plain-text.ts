/** The editor parses markup in most strings. These functions escape untrusted text, such as a note's. */

/** For Markdown. Every ASCII mark is escaped, which also keeps a bare address from becoming a link. */
export function plainMarkdown(text: string): string {
  return text
    .replace(/[!-/:-@[-`{-~]/g, '\\$&')
    .replace(/^[ \t]+/gm, (indent) => '\u00a0'.repeat(indent.length))
    .replace(/\r\n?|\n/g, '  \n');
}

/** For a label or a notification, where `$(name)` is an icon and `[text](command:…)` a link that runs a command. */
export function plainLabel(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/([\]$])\(/g, '$1\u200b(');
}

/** A Markdown link that runs a command. `label` must already be escaped. */
export function markdownCommandLink(label: string, tooltip: string, command: string, ...args: unknown[]): string {
  const query = encodeURIComponent(JSON.stringify(args)).replace(
    /[()*~!']/g,
    (mark) => `%${mark.charCodeAt(0).toString(16)}`,
  );
  return `[${label}](command:${command}?${query} "${tooltip}")`;
}
