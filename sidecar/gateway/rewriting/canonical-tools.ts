import { compareText } from '../../text/compare';
import { BREAKPOINT, hasBreakpoint, takeBreakpoint } from './breakpoints';
import { EditableJson } from './editable-json';

/** Keys whose value maps names that the author chose to schemas. A model fills properties in the order given. */
const SCHEMA_MAP_KEYS = new Set(['properties', 'patternProperties', 'dependentSchemas', '$defs', 'definitions']);
/** Keys whose value is data, in which nothing is reordered. */
const DATA_KEYS = new Set(['const', 'default', 'enum', 'examples', 'example', 'input_examples']);
const LISTS_KEPT = 8;

const cache: { original: string; keepBreakpoints: boolean; canonical: string }[] = [];

/** Prints a tool list in canonical order and form. Results are cached, since clients resend the same list. */
export function canonicalTools(original: string, keepBreakpoints: boolean): string {
  const cached = cache.find((one) => one.original === original && one.keepBreakpoints === keepBreakpoints);
  if (cached) return cached.canonical;
  const tools = new EditableJson(original).items;
  const ordered = keepBreakpoints ? splitAtBreakpoints(tools).flatMap(sortSegment) : sorted(tools);
  const canonical = `[${ordered.map((tool) => print(tool, 'keywords')).join(',')}]`;
  // Copy the string, because V8 keeps the whole request alive for as long as a slice of it is.
  cache.unshift({ original: Buffer.from(original).toString(), keepBreakpoints, canonical });
  cache.splice(LISTS_KEPT);
  return canonical;
}

/** Splits the list after each breakpoint. A breakpoint marks the tools before it as stable, so none may cross it. */
function splitAtBreakpoints(tools: EditableJson[]): EditableJson[][] {
  const ends = tools.flatMap((tool, at) => (hasBreakpoint(tool) ? at + 1 : []));
  return [0, ...ends].map((start, at) => tools.slice(start, ends[at]));
}

function sortSegment(segment: EditableJson[]): EditableJson[] {
  const last = segment.at(-1);
  const mark = last && hasBreakpoint(last) ? takeBreakpoint(last) : undefined;
  const tools = sorted(segment);
  if (mark) (tools.findLast((tool) => !isDeferred(tool)) ?? last)?.add(BREAKPOINT, mark);
  return tools;
}

const isDeferred = (tool: EditableJson) => tool.get('defer_loading')?.toString() === 'true';

function sorted(tools: EditableJson[]): EditableJson[] {
  const nameOf = (tool: EditableJson) => (tool.get('function') ?? tool.get('custom') ?? tool).get('name')?.string ?? '';
  return tools
    .map((tool) => ({ tool, rank: `${Number(isDeferred(tool))}${nameOf(tool)}\0${print(tool, 'keywords')}` }))
    .sort((a, b) => compareText(a.rank, b.rank))
    .map(({ tool }) => tool);
}

function print(value: EditableJson, keys: 'keywords' | 'names' | 'data'): string {
  if (value.kind === 'string') return JSON.stringify(value.string);
  if (value.kind === 'other') return value.toString();
  if (value.kind === 'list') return `[${value.items.map((item) => print(item, keys)).join(',')}]`;
  const entries = keys === 'keywords' ? value.entries.toSorted((a, b) => compareText(a.key, b.key)) : value.entries;
  const inside = (key: string) => {
    if (keys !== 'keywords') return keys === 'names' ? 'keywords' : 'data';
    return SCHEMA_MAP_KEYS.has(key) ? 'names' : DATA_KEYS.has(key) ? 'data' : 'keywords';
  };
  return `{${entries.map((entry) => `${JSON.stringify(entry.key)}:${print(entry.value, inside(entry.key))}`).join(',')}}`;
}
