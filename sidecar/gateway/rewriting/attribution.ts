import type { JsonText } from './json-text';

export const ATTRIBUTION = 'x-anthropic-billing-header:';
const LINE = new RegExp(`^${ATTRIBUTION}[^\\n]*\\n*`);

/** Takes out the line that Claude Code puts at the head of the system prompt, which differs between conversations. */
export function stripAttribution(body: JsonText, first?: JsonText): void {
  const leading = /^(?:system|developer)$/.test(first?.get('role')?.string ?? '') ? first?.get('content') : undefined;
  for (const content of [body.get('system'), body.get('instructions'), leading]) {
    if (content?.kind === 'list') content.remove(({ value }) => isEmptied(value.get('text')));
    else isEmptied(content);
  }
}

/** Strips the line. True if it was all that the text held, since providers refuse an empty block. */
function isEmptied(text?: JsonText): boolean {
  if (!text?.toString().startsWith(`"${ATTRIBUTION}`)) return false;
  const rest = (text.string ?? '').replace(LINE, '');
  text.replace(JSON.stringify(rest));
  return rest.trim() === '';
}
