import type { EditableJson } from './editable-json';

export const BREAKPOINT = 'cache_control';
/** Anthropic rejects a request with more cache breakpoints than this. */
export const MAX_BREAKPOINTS = 4;

export const hasBreakpoint = (block: EditableJson) => block.get(BREAKPOINT)?.kind === 'object';

export function takeBreakpoint(block: EditableJson): EditableJson | undefined {
  const mark = block.get(BREAKPOINT);
  block.remove(({ key }) => key === BREAKPOINT);
  return mark;
}

/**
 * Drops breakpoints over the limit. It keeps the last one before the messages, whose prefix conversations share, and
 * then the latest ones, which cover the most.
 */
export function limitBreakpoints(body: EditableJson, messages: readonly EditableJson[]): void {
  const head = [...(body.get('tools')?.items ?? []), ...(body.get('system')?.items ?? [])].filter(hasBreakpoint);
  const tail = messages.flatMap(blocksIn).filter(hasBreakpoint);
  const allowed = MAX_BREAKPOINTS - Number(hasBreakpoint(body));
  const leastUsefulFirst = [...head.slice(0, -1), ...tail, ...head.slice(-1)];
  for (const block of leastUsefulFirst.slice(0, -allowed)) takeBreakpoint(block);
}

/** A tool's result holds blocks of its own. */
function blocksIn(holder: EditableJson): EditableJson[] {
  return (holder.get('content')?.items ?? []).flatMap((block) => [...blocksIn(block), block]);
}
