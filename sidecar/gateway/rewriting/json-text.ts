/** A member of an object or an item of a list, with the text around its value: white space, and any key. */
export interface Entry {
  key: string;
  before: string;
  value: JsonText;
  after: string;
}

const STRUCTURE = /["[\]{}]/g;
const SCALAR_END = /[\s,\]}]|$/g;
const NOT_SPACE = /\S|$/g;

/**
 * Valid JSON that can be edited in places while every other character stays as it was. Parsing and printing would
 * round large integers and reorder numeric keys. A value is taken apart only when something looks inside it.
 */
export class JsonText {
  private opened?: Entry[];
  private text: string;

  constructor(text: string) {
    this.text = text.trim();
  }

  get kind(): 'object' | 'list' | 'string' | 'other' {
    const [first] = this.text;
    return first === '{' ? 'object' : first === '[' ? 'list' : first === '"' ? 'string' : 'other';
  }

  get entries(): Entry[] {
    return (this.opened ??= this.kind === 'object' || this.kind === 'list' ? entriesOf(this.text) : []);
  }

  get items(): JsonText[] {
    return this.kind === 'list' ? this.entries.map(({ value }) => value) : [];
  }

  get string(): string | undefined {
    return this.kind === 'string' ? (JSON.parse(this.text) as string) : undefined;
  }

  get(key: string): JsonText | undefined {
    return this.kind === 'object' ? this.entries.findLast((entry) => entry.key === key)?.value : undefined;
  }

  add(key: string, value: JsonText): void {
    this.entries.push({ key, before: `${JSON.stringify(key)}:`, value, after: '' });
  }

  remove(unwanted: (entry: Entry) => boolean): void {
    this.opened = this.entries.filter((entry) => !unwanted(entry));
  }

  replace(text: string): void {
    this.text = text;
    this.opened = undefined;
  }

  /** Lengthens a string. */
  append(more: string): void {
    this.replace(this.text.slice(0, -1) + JSON.stringify(more).slice(1));
  }

  toString(): string {
    if (!this.opened || this.kind === 'string' || this.kind === 'other') return this.text;
    const inside = this.opened.map(({ before, value, after }) => before + value.toString() + after).join(',');
    return this.kind === 'list' ? `[${inside}]` : `{${inside}}`;
  }
}

function entriesOf(text: string): Entry[] {
  const entries: Entry[] = [];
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
    const value = new JsonText(text.slice(start, end));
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
