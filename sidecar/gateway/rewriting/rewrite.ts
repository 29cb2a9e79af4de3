import { isList, itemsOf } from '../../transcripts/json';
import type { ModelRequest } from '../wire/request';
import { ATTRIBUTION, stripAttribution } from './attribution';
import { BREAKPOINT, limitBreakpoints, MOST_BREAKPOINTS } from './breakpoints';
import { JsonText } from './json-text';
import { canonicalTools } from './tools';

export interface Steadying {
  attribution: boolean;
  tools: boolean;
  breakpoints: boolean;
}

/** Text to put after a prompt, which is named by its position among the messages. */
export interface Insertion {
  at: number;
  text: string;
}

/** The body to send upstream. Undefined when there is nothing to do to the client's own. */
export function rewrite(request: ModelRequest, insertions: readonly Insertion[], on: Steadying): string | undefined {
  const { wire, text, fields } = request;
  const attributed = on.attribution && text.includes(ATTRIBUTION);
  // Codex lists its tools in the first item.
  const toolsInside = itemsOf(fields[wire.list])[0]?.type === 'additional_tools';
  const tooled = on.tools && (isList(fields.tools) || toolsInside);
  const crowded = on.breakpoints && wire.name === 'messages' && mentions(text, `"${BREAKPOINT}"`) > MOST_BREAKPOINTS;
  if (insertions.length === 0 && !attributed && !tooled && !crowded) return undefined;

  const body = new JsonText(text);
  const list = body.get(wire.list);
  const message = (at: number) => list?.entries[at]?.value;
  for (const { at, text: more } of insertions) {
    const words = lastText(list?.kind === 'string' ? list : message(at)?.get('content'));
    if (!words) throw new Error('a prompt has no text to put memory after');
    // Within the prompt's own text it lies under the client's breakpoint, and adds no block for a provider to count.
    words.append(`\n\n${more}`);
  }
  if (attributed) stripAttribution(body, wire.name === 'messages' ? undefined : message(0));
  for (const tools of tooled ? [body.get('tools'), toolsInside ? message(0)?.get('tools') : undefined] : []) {
    if (tools?.kind === 'list') tools.replace(canonicalTools(tools.toString(), on.breakpoints));
  }
  if (crowded) limitBreakpoints(body, list?.items ?? []);
  return body.toString();
}

function lastText(content?: JsonText): JsonText | undefined {
  return (content?.kind === 'list' ? content.items : [content])
    .map((part) => (part?.kind === 'object' ? part.get('text') : part))
    .findLast((text) => text?.kind === 'string');
}

function mentions(text: string, word: string): number {
  let count = 0;
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) count++;
  return count;
}
