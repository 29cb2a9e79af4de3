import { createScanner, findNodeAtLocation, parse, parseTree, printParseErrorCode } from 'jsonc-parser';
import type { JSONPath, Node, ParseError } from 'jsonc-parser';

const LENIENT = { allowTrailingComma: true };

/**
 * Edits JSON with comments and leaves every other byte alone, so that removing what was added restores the original.
 * jsonc-parser's `modify` is not used, since it reformats neighbouring lines and drops the comments beside what it
 * removes.
 */
export class JsoncEditor {
  constructor(public text: string) {}

  /** Describes the first syntax error, if there is one. */
  syntaxError(): string | undefined {
    const errors: ParseError[] = [];
    parse(this.text, errors, LENIENT);
    const [first] = errors;
    if (!first) return undefined;
    const what = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
    return `line ${this.text.slice(0, first.offset).split('\n').length}: ${what.toLowerCase()}`;
  }

  /** The value at a path as an agent reads it, where the last of two equal keys wins. */
  get(path: JSONPath): unknown {
    return path.reduce<unknown>(fieldOf, parse(this.text, [], LENIENT));
  }

  /** Sets a value, and creates the objects that lead to it. An index past the end of a list adds to it. */
  set(path: JSONPath, value: unknown): void {
    const existing = this.node(path);
    const [parents, step] = [path.slice(0, -1), path.at(-1) ?? ''];
    const parent = this.node(parents);
    if (existing) this.splice(existing.offset, endOf(existing), JSON.stringify(value));
    else if (!parent) this.set(parents, typeof step === 'number' ? [value] : { [step]: value });
    else this.append(parent, typeof step === 'number' ? '' : `${JSON.stringify(step)}: `, value);
  }

  remove(path: JSONPath): void {
    const value = this.node(path);
    const item = value?.parent?.type === 'property' ? value.parent : value;
    const parent = item?.parent;
    if (!item || !parent?.children) return;
    const previous = parent.children[parent.children.indexOf(item) - 1];
    const [commaAfter, commaBefore] = [this.commaAt(endOf(item)), previous && this.commaAt(endOf(previous))];

    const lead = this.text.slice(0, item.offset).trimEnd().length;
    if (commaAfter !== undefined) this.splice(commaAfter, commaAfter + 1, '');
    // Keep the line break if needed, or the following text could join a `//` comment on the line before.
    const endsLine = /^[ \t]*\r?\n/.test(this.text.slice(endOf(item)));
    const start = endsLine || !this.text.slice(lead, item.offset).includes('\n') ? lead : item.offset;
    this.splice(start, endOf(item), '');
    if (commaAfter === undefined && commaBefore !== undefined) this.splice(commaBefore, commaBefore + 1, '');

    const left = this.node(path.slice(0, -1));
    if (left && /^.\s+.$/.test(this.text.slice(left.offset, endOf(left))))
      this.splice(left.offset + 1, endOf(left) - 1, '');
  }

  /** Whether the path holds an object or a list with nothing in it, not even a comment. */
  isEmptyContainer(path: JSONPath): boolean {
    const node = this.node(path);
    return node !== undefined && /^[[{]\s*[\]}]$/.test(this.text.slice(node.offset, endOf(node)));
  }

  private append(parent: Node, label: string, value: unknown): void {
    const { text } = this;
    const close = endOf(parent) - 1;
    const last = parent.children?.at(-1);
    const trailingComma = last !== undefined && this.commaAt(endOf(last)) !== undefined;
    const at = text.slice(0, close).trimEnd().length;
    const opensLines = text.slice(at, close).includes('\n');

    let item = ` ${label}${JSON.stringify(value)}`;
    if (opensLines || !last) {
      const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
      const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
      const outer = /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', parent.offset) + 1))?.[0] ?? '';
      item = `\n${label}${JSON.stringify(value, null, unit)}`.replaceAll('\n', lineEnd + outer + unit);
      if (!opensLines) item += lineEnd + outer;
    }
    this.splice(at, at, trailingComma ? `${item},` : item);
    if (last && !trailingComma) this.splice(endOf(last), endOf(last), ',');
  }

  /** The offset of the next token, if that is a comma. */
  private commaAt(offset: number): number | undefined {
    const scanner = createScanner(this.text, true);
    scanner.setPosition(offset);
    scanner.scan();
    return this.text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
  }

  private node(path: JSONPath): Node | undefined {
    return path.reduce<Node | undefined>(
      (node, step) =>
        node?.type === 'object'
          ? node.children?.findLast((property) => property.children?.[0]?.value === step)?.children?.[1]
          : node && findNodeAtLocation(node, [step]),
      parseTree(this.text, [], LENIENT),
    );
  }

  private splice(start: number, end: number, inserted: string): void {
    this.text = this.text.slice(0, start) + inserted + this.text.slice(end);
  }
}

const endOf = (node: Node) => node.offset + node.length;

/** A property or element of a parsed value, or undefined if it has none. */
export function fieldOf(value: unknown, step: string | number): unknown {
  return typeof value === 'object' && value !== null && Object.hasOwn(value, step)
    ? Reflect.get(value, step)
    : undefined;
}
