/** A member of an object or an item of a list, with the text around its value: white space, and any key. */
export interface JsonEntry {
  key: string;
  before: string;
  value: EditableJson;
  after: string;
}

const STRUCTURE = /["[\]{}]/g;
const SCALAR_END = /[\s,\]}]|$/g;
const NOT_SPACE = /\S|$/g;

/**
 * Valid JSON text that can be edited while every other character stays as it was. Parsing and printing would round
 * large integers and reorder numeric keys. Children are parsed lazily.
 */
export class EditableJson {
  private children?: JsonEntry[];
  private text: string;

  constructor(text: string) {
    this.text = text.trim();
  }

  get kind(): 'object' | 'list' | 'string' | 'other' {
    const [first] = this.text;
    return first === '{' ? 'object' : first === '[' ? 'list' : first === '"' ? 'string' : 'other';
  }

  get entries(): JsonEntry[] {
    return (this.children ??= this.kind === 'object' || this.kind === 'list' ? parseEntries(this.text) : []);
  }

  get items(): EditableJson[] {
    return this.kind === 'list' ? this.entries.map(({ value }) => value) : [];
  }

  get string(): string | undefined {
    return this.kind === 'string' ? (JSON.parse(this.text) as string) : undefined;
  }

  get(key: string): EditableJson | undefined {
    return this.kind === 'object' ? this.entries.findLast((entry) => entry.key === key)?.value : undefined;
  }

  add(key: string, value: EditableJson): void {
    this.entries.push({ key, before: `${JSON.stringify(key)}:`, value, after: '' });
  }

  remove(unwanted: (entry: JsonEntry) => boolean): void {
    this.children = this.entries.filter((entry) => !unwanted(entry));
  }

  replace(text: string): void {
    this.text = text;
    this.children = undefined;
  }

  /** Appends text to a JSON string value. */
  append(more: string): void {
    this.replace(this.text.slice(0, -1) + JSON.stringify(more).slice(1));
  }

  toString(): string {
    if (!this.children || this.kind === 'string' || this.kind === 'other') return this.text;
    const inside = this.children.map(({ before, value, after }) => before + value.toString() + after).join(',');
    return this.kind === 'list' ? `[${inside}]` : `{${inside}}`;
  }
}

function parseEntries(text: string): JsonEntry[] {
  const entries: JsonEntry[] = [];
  for (let from = 1; find(NOT_SPACE, text, from) < text.length - 1;) {
    let start = find(NOT_SPACE, text, from);
    let key = '';
    if (text.startsWith('{')) {
      const keyEnd = endOfString(text, start);
      key = JSON.parse(text.slice(start, keyEnd)) as string;
      start = find(NOT_SPACE, text, text.indexOf(':', keyEnd) + 1);
    }
    const end = endOfValue(text, start);
    const comma = find(NOT_SPACE, text, end);
    const value = new EditableJson(text.slice(start, end));
    entries.push({ key, before: text.slice(from, start), value, after: text.slice(end, comma) });
    from = comma + 1;
  }
  return entries;
}

function find(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.exec(text)?.index ?? text.length;
}

function endOfValue(text: string, start: number): number {
  if (text[start] === '"') return endOfString(text, start);
  if (text[start] !== '{' && text[start] !== '[') return find(SCALAR_END, text, start);
  let depth = 0;
  STRUCTURE.lastIndex = start;
  while (STRUCTURE.test(text)) {
    const at = STRUCTURE.lastIndex - 1;
    if (text[at] === '"') STRUCTURE.lastIndex = endOfString(text, at);
    else if (text[at] === '{' || text[at] === '[') depth++;
    else if (--depth === 0) return at + 1;
  }
  return text.length;
}

function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let slashes = 0;
    while (text[quote - 1 - slashes] === '\\') slashes++;
    if (slashes % 2 === 0) return quote + 1;
  }
  return text.length;
}
