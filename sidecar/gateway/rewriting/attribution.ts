import type { EditableJson } from './editable-json';

export const ATTRIBUTION = 'x-anthropic-billing-header:';
const LINE = new RegExp(`^${ATTRIBUTION}[^\\n]*\\n*`);

/** Removes the billing line that Claude Code puts first in the system prompt, which differs between conversations. */
export function stripAttribution(body: EditableJson, first?: EditableJson): void {
  const leading = /^(?:system|developer)$/.test(first?.get('role')?.string ?? '') ? first?.get('content') : undefined;
  for (const content of [body.get('system'), body.get('instructions'), leading]) {
    if (content?.kind === 'list') content.remove(({ value }) => stripLine(value.get('text')));
    else stripLine(content);
  }
}

/** Returns true if only the line was there. The caller then drops the block, since providers reject empty ones. */
function stripLine(text?: EditableJson): boolean {
  if (!text?.toString().startsWith(`"${ATTRIBUTION}`)) return false;
  const rest = (text.string ?? '').replace(LINE, '');
  text.replace(JSON.stringify(rest));
  return rest.trim() === '';
}
