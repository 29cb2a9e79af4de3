import type { Settings } from '../projects/settings';
import { formatBlock, formatEntry, inBlockOrder, OVERHEAD_BYTES, sectionOf, type BlockNote } from './block';

/** A standing note whose body is no longer than this is given whole from the start. */
const SHORT_BODY_CHARS = 160;
/** Every conversation pays for the briefing, so bodies and spare notes are added only while it stays this small. */
const FULL_BRIEFING_BYTES = 4000;

export interface BlockBudget {
  totalBytes: number;
  /** For the standing notes. */
  briefingBytes: number;
  /** For all the others. */
  notesBytes: number;
}

/** One limit for a whole block. Standing notes may take half of it. */
export const withinBytes = (totalBytes: number): BlockBudget => ({
  totalBytes,
  briefingBytes: Math.max(0, totalBytes - OVERHEAD_BYTES.frame - OVERHEAD_BYTES.notes) / 2,
  notesBytes: totalBytes,
});

export interface BudgetRequest {
  /** A caller's own limit for the whole block, in place of the settings. */
  budgetBytes?: number;
  /** What the agent passes to its model uncut. */
  roomBytes?: number;
  /** At the start of a conversation the briefing has a budget of its own. */
  starting?: boolean;
}

export function budgetFor(
  settings: Settings,
  project: string,
  { budgetBytes, roomBytes = Infinity, starting }: BudgetRequest,
): BlockBudget {
  const notesBytes = budgetBytes ?? settings.get('recall.budgetBytes', project);
  if (!starting || budgetBytes !== undefined) return withinBytes(Math.min(notesBytes, roomBytes));
  const briefingBytes = settings.get('recall.briefingBytes', project);
  return { totalBytes: Math.min(notesBytes + briefingBytes, roomBytes), briefingBytes, notesBytes };
}

type Share = 'briefingBytes' | 'notesBytes';

interface Entry<N> {
  note: N;
  share: Share;
  bytes: number;
}

const bytesOf = (note: BlockNote) => Buffer.byteLength(formatEntry(note));

/** Builds a block one note at a time, within a budget. */
export class BlockBuilder<N extends BlockNote> {
  private readonly entries: Entry<N>[] = [];
  private readonly omitted = new Set<string>();

  constructor(private readonly budget: BlockBudget) {}

  /** Adds a note if it fits. One that is too long ever to fit is replaced by its description. */
  add(note: N): boolean {
    const [whole, brief] = [this.entry(note, 'notesBytes'), this.entry({ ...note, brief: true }, 'notesBytes')];
    return this.push(this.fits([whole]) ? whole : brief);
  }

  /** Adds a standing note, at first on one line, so that as many as possible fit. A pinned one is whole if it can be. */
  addStanding(note: N): boolean {
    const [whole, brief] = [this.entry(note, 'briefingBytes'), this.entry({ ...note, brief: true }, 'briefingBytes')];
    const wantsWhole = note.pinned || note.body.length <= SHORT_BODY_CHARS || whole.bytes <= brief.bytes;
    const added = (wantsWhole && this.push(whole)) || this.push(brief);
    if (!added) this.omitted.add(note.id);
    return added;
  }

  /** Adds a note on one line, if the briefing has room to spare. Call it after all other notes are added. */
  addSpare(note: N): boolean {
    const [whole, brief] = [this.entry(note, 'briefingBytes'), this.entry({ ...note, brief: true }, 'briefingBytes')];
    const entry = whole.bytes <= brief.bytes ? whole : brief;
    const hasRoom = this.omitted.size === 0 && usedBy(this.entries, entry.share) + entry.bytes <= FULL_BRIEFING_BYTES;
    return hasRoom && this.push(entry);
  }

  /** Gives in full a note that was added in brief, if there is room. */
  expand(id: string, share: Share = 'notesBytes'): void {
    const at = this.entries.findIndex(({ note }) => note.id === id && note.brief);
    const brief = this.entries[at];
    const whole = brief && this.entry({ ...brief.note, brief: undefined }, share);
    if (whole && this.fits(this.entries.with(at, whole))) this.entries[at] = whole;
  }

  render(): { block: string; notes: N[] } {
    for (const { note, share, bytes } of this.entries) {
      const growth =
        share === 'briefingBytes' && note.brief ? bytesOf({ ...note, brief: undefined }) - bytes : Infinity;
      if (usedBy(this.entries, share) + growth <= FULL_BRIEFING_BYTES) this.expand(note.id, share);
    }
    const notes = inBlockOrder(this.entries.map(({ note }) => note));
    const omitted = [...this.omitted].filter((id) => !notes.some((note) => note.id === id)).length;
    const block = formatBlock(notes, omitted);
    return { block: Buffer.byteLength(block) < this.budget.totalBytes ? block : formatBlock(notes), notes };
  }

  private entry(note: N, share: Share): Entry<N> {
    return { note, share, bytes: bytesOf(note) };
  }

  private push(entry: Entry<N>): boolean {
    const fits = this.fits([...this.entries, entry]);
    if (fits) this.entries.push(entry);
    return fits;
  }

  private fits(entries: readonly Entry<N>[]): boolean {
    const { totalBytes, briefingBytes, notesBytes } = this.budget;
    const headings = [...new Set(entries.map(({ note }) => sectionOf(note)))];
    const overhead = headings.reduce((sum, section) => sum + OVERHEAD_BYTES[section], OVERHEAD_BYTES.frame);
    const [briefing, notes] = [usedBy(entries, 'briefingBytes'), usedBy(entries, 'notesBytes')];
    // Room is kept to say what was left out, unless that would be much of a small block.
    const reserve = briefing > 4 * OVERHEAD_BYTES.omissions ? OVERHEAD_BYTES.omissions : 0;
    return (
      briefing + reserve <= briefingBytes &&
      (notes === 0 || notes + overhead <= notesBytes) &&
      briefing + notes + overhead + reserve <= totalBytes
    );
  }
}

function usedBy(entries: readonly Entry<BlockNote>[], share: Share): number {
  return entries.reduce((sum, entry) => sum + (entry.share === share ? entry.bytes : 0), 0);
}

/** A block of as many notes as fit. `ranked` is best first. */
export function renderBlock<N extends BlockNote>(
  ranked: readonly N[],
  budgetBytes: number,
): { block: string; notes: N[] } {
  const draft = new BlockBuilder<N>(withinBytes(budgetBytes));
  for (const note of ranked) draft.add(note);
  return draft.render();
}
