import type { TranscriptDraft } from './draft';
import type { TranscriptFormat } from './format';
import type { JsonObject } from './json';
import type { Warnings } from './warnings';

const TYPES_NAMED = 3;
const MAX_TYPES = 100;
/** Any other value may be someone's text, which a warning never quotes. */
const TYPE_NAME = /^[\w$./-]{1,60}$/;

/** Counts a file's records, to notice when an agent has changed its format and a reader misses what was said. */
export class RecordCensus {
  private total = 0;
  private unknown = 0;
  private readonly types = new Map<string, number>();

  constructor(private readonly format: TranscriptFormat) {}

  add(record: JsonObject): void {
    this.total++;
    const type = this.format.unknownType(record);
    if (type === undefined) return;
    this.unknown++;
    if (TYPE_NAME.test(type) && (this.types.size < MAX_TYPES || this.types.has(type)))
      this.types.set(type, (this.types.get(type) ?? 0) + 1);
  }

  /** A subagent's file, a copy and a conversation that has not begun yield nothing rightly, and get no warning. */
  report(draft: TranscriptDraft, yielded: boolean, warnings: Warnings): void {
    const { total, unknown } = this;
    if (draft.subagent) return;
    const empty = !yielded && !draft.hasCopy && (draft.hasTurns || unknown > 0);
    if (!empty && unknown * 2 <= total) return;
    const names = [...this.types].sort(([, a], [, b]) => b - a).map(([type]) => `"${type}"`);
    const named = names.length > 0 ? ` (${names.slice(0, TYPES_NAMED).join(', ')})` : '';
    const findings = [
      empty ? 'no message could be read' : 'messages may be missing',
      ...(unknown > 0
        ? [`${unknown} of its ${total} records ${unknown === 1 ? 'is' : 'are'} of an unknown type${named}`]
        : []),
    ];
    const cause = this.format.source === 'plain' ? '' : ` ${this.format.label} may have changed its format.`;
    warnings.aboutFile(`${findings.join(', and ')}.${cause}`);
  }
}
