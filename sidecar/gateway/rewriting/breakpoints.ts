import type { JsonText } from './json-text';

export const BREAKPOINT = 'cache_control';
/** Anthropic refuses a request with more. */
export const MOST_BREAKPOINTS = 4;

export const hasBreakpoint = (block: JsonText) => block.get(BREAKPOINT)?.kind === 'object';

export function takeBreakpoint(block: JsonText): JsonText | undefined {
  const mark = block.get(BREAKPOINT);
  block.remove(({ key }) => key === BREAKPOINT);
  return mark;
}

/** Keeps the last breakpoint before the messages, which conversations share, and then the latest, which cover most. */
export function limitBreakpoints(body: JsonText, messages: readonly JsonText[]): void {
  const head = [...(body.get('tools')?.items ?? []), ...(body.get('system')?.items ?? [])].filter(hasBreakpoint);
  const tail = messages.flatMap(blocksIn).filter(hasBreakpoint);
  const room = MOST_BREAKPOINTS - Number(hasBreakpoint(body));
  const leastUsefulFirst = [...head.slice(0, -1), ...tail, ...head.slice(-1)];
  for (const block of leastUsefulFirst.slice(0, -room)) takeBreakpoint(block);
}

/** A tool's result holds blocks of its own. */
function blocksIn(holder: JsonText): JsonText[] {
  return (holder.get('content')?.items ?? []).flatMap((block) => [...blocksIn(block), block]);
}
