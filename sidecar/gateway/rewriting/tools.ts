import { compareText } from '../../text/compare';
import { BREAKPOINT, hasBreakpoint, takeBreakpoint } from './breakpoints';
import { JsonText } from './json-text';

/** Keys whose value maps names that the author chose to schemas. A model fills properties in the order given. */
const NAMED = new Set(['properties', 'patternProperties', 'dependentSchemas', '$defs', 'definitions']);
/** Keys whose value is data, in which nothing is reordered. */
const DATA = new Set(['const', 'default', 'enum', 'examples', 'example', 'input_examples']);
const LISTS_KEPT = 8;

const known: { given: string; holdBreakpoints: boolean; canonical: string }[] = [];

/** The same tools give the same text, whatever their order and spelling. A client sends one list again and again. */
export function canonicalTools(given: string, holdBreakpoints: boolean): string {
  const same = known.find((one) => one.given === given && one.holdBreakpoints === holdBreakpoints);
  if (same) return same.canonical;
  const tools = new JsonText(given).items;
  const ordered = holdBreakpoints ? stretchesOf(tools).flatMap(sortUnderBreakpoint) : sorted(tools);
  const canonical = `[${ordered.map((tool) => print(tool, 'keywords')).join(',')}]`;
  // A slice of a request would keep the whole request in memory.
  known.unshift({ given: Buffer.from(given).toString(), holdBreakpoints, canonical });
  known.splice(LISTS_KEPT);
  return canonical;
}

/** A breakpoint says that the tools up to it are the lasting ones, so none is moved across it. */
function stretchesOf(tools: JsonText[]): JsonText[][] {
  const ends = tools.flatMap((tool, at) => (hasBreakpoint(tool) ? at + 1 : []));
  return [0, ...ends].map((start, at) => tools.slice(start, ends[at]));
}

function sortUnderBreakpoint(stretch: JsonText[]): JsonText[] {
  const last = stretch.at(-1);
  const mark = last && hasBreakpoint(last) ? takeBreakpoint(last) : undefined;
  const tools = sorted(stretch);
  if (mark) (tools.findLast((tool) => !isDeferred(tool)) ?? last)?.add(BREAKPOINT, mark);
  return tools;
}

const isDeferred = (tool: JsonText) => tool.get('defer_loading')?.toString() === 'true';

function sorted(tools: JsonText[]): JsonText[] {
  const nameOf = (tool: JsonText) => (tool.get('function') ?? tool.get('custom') ?? tool).get('name')?.string ?? '';
  return tools
    .map((tool) => ({ tool, rank: `${Number(isDeferred(tool))}${nameOf(tool)}\0${print(tool, 'keywords')}` }))
    .sort((a, b) => compareText(a.rank, b.rank))
    .map(({ tool }) => tool);
}

function print(value: JsonText, keys: 'keywords' | 'names' | 'data'): string {
  if (value.kind === 'string') return JSON.stringify(value.string);
  if (value.kind === 'other') return value.toString();
  if (value.kind === 'list') return `[${value.items.map((item) => print(item, keys)).join(',')}]`;
  const entries = keys === 'keywords' ? value.entries.toSorted((a, b) => compareText(a.key, b.key)) : value.entries;
  const inside = (key: string) => {
    if (keys !== 'keywords') return keys === 'names' ? 'keywords' : 'data';
    return NAMED.has(key) ? 'names' : DATA.has(key) ? 'data' : 'keywords';
  };
  return `{${entries.map((entry) => `${JSON.stringify(entry.key)}:${print(entry.value, inside(entry.key))}`).join(',')}}`;
}
