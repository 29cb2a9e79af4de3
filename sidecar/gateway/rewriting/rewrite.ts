import { isList, objectsIn } from '../../transcripts/json';
import type { ModelRequest } from '../wire/model-request';
import { ATTRIBUTION, stripAttribution } from './attribution';
import { BREAKPOINT, limitBreakpoints, MAX_BREAKPOINTS } from './breakpoints';
import { canonicalTools } from './canonical-tools';
import { EditableJson } from './editable-json';

/** Which rewrites to apply to keep a request's prefix stable for the provider's cache. */
export interface RewriteOptions {
  attribution: boolean;
  tools: boolean;
  breakpoints: boolean;
}

/** Text to append to the prompt at index `at` of the messages. */
export interface Insertion {
  at: number;
  text: string;
}

/** The body to send upstream, or undefined when the client's needs no change. */
export function rewrite(
  request: ModelRequest,
  insertions: readonly Insertion[],
  options: RewriteOptions,
): string | undefined {
  const { wire, text, fields } = request;
  const hasAttribution = options.attribution && text.includes(ATTRIBUTION);
  // Codex lists its tools in the first item.
  const toolsInside = objectsIn(fields[wire.list])[0]?.type === 'additional_tools';
  const hasTools = options.tools && (isList(fields.tools) || toolsInside);
  const tooManyBreakpoints =
    options.breakpoints && wire.name === 'messages' && countOccurrences(text, `"${BREAKPOINT}"`) > MAX_BREAKPOINTS;
  if (insertions.length === 0 && !hasAttribution && !hasTools && !tooManyBreakpoints) return undefined;

  const body = new EditableJson(text);
  const list = body.get(wire.list);
  const message = (at: number) => list?.entries[at]?.value;
  for (const { at, text: addition } of insertions) {
    const promptText = lastText(list?.kind === 'string' ? list : message(at)?.get('content'));
    if (!promptText) throw new Error('a prompt has no text to put memory after');
    // Appending inside the prompt's text keeps memory under the client's cache breakpoint, and adds no content block.
    promptText.append(`\n\n${addition}`);
  }
  if (hasAttribution) stripAttribution(body, wire.name === 'messages' ? undefined : message(0));
  for (const tools of hasTools ? [body.get('tools'), toolsInside ? message(0)?.get('tools') : undefined] : []) {
    if (tools?.kind === 'list') tools.replace(canonicalTools(tools.toString(), options.breakpoints));
  }
  if (tooManyBreakpoints) limitBreakpoints(body, list?.items ?? []);
  return body.toString();
}

function lastText(content?: EditableJson): EditableJson | undefined {
  return (content?.kind === 'list' ? content.items : [content])
    .map((part) => (part?.kind === 'object' ? part.get('text') : part))
    .findLast((text) => text?.kind === 'string');
}

function countOccurrences(text: string, word: string): number {
  let count = 0;
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) count++;
  return count;
}
