import { undeliveredInstructions } from '../instructions/render';
import { conversationState, type ConversationState } from './conversation-state';
import { noteById } from '../notes/note-storage';
import type { Instruction } from '../protocol/instructions';
import type { ConversationRef, Hit } from '../protocol/recall';
import type { BlockBudget } from './block-builder';
import { selectNotes, type AlreadyKnown, type RecallCandidate, type NoteSelection } from './select-notes';
import {
  afterCompaction,
  digestOfNote,
  type DeliveryRecords,
  type DeliveryRecord,
  type DeliveryFiles,
} from './delivered-notes';
import type { RecallLogs } from './log/recall-logs';
import type { CandidateSearch } from './find-candidates';
import { standingNotes } from './standing-notes';
import { knownFromInstructions, withoutForgotten, type RecallContext } from './recall-context';

/** No note fits in a smaller block, so the standing notes are left for a later recall. */
const MIN_BUDGET_BYTES = 256;

const ALREADY_GIVEN = 'this conversation has already been given it';

const digestOfWhole = (note: Hit) => digestOfNote({ ...note, brief: false });
const digestsOf = ({ selected }: NoteSelection) =>
  Object.fromEntries(selected.map(({ note }) => [note.id, digestOfNote(note)]));

/** One recall's view of a conversation. It tracks what has been delivered, so that each note is sent once. */
export class ConversationRecall {
  readonly stored?: ConversationState;
  private readonly files: DeliveryFiles;
  private readonly key: string;
  /** Instructions are delivered in shadow mode too, so they are tracked apart from notes. */
  private readonly instructionsKey: string;
  private readonly callerRecords?: DeliveryRecords;
  private readonly shadow: boolean;

  constructor(
    logs: RecallLogs,
    private readonly context: RecallContext,
    private readonly conversation: ConversationRef,
    { compacted, shadow, callerRecords }: { compacted: boolean; shadow: boolean; callerRecords?: DeliveryRecords },
  ) {
    this.callerRecords = callerRecords;
    this.shadow = shadow;
    const { source, id, subagent } = conversation;
    const stored = context.memory && conversationState(context.memory, conversation);
    // The conversation's compactions do not touch a subagent's context.
    this.stored = stored && subagent ? { ...stored, compactionKey: undefined } : stored;
    const keyOf = (kind: boolean | string) => JSON.stringify([source, id, kind, ...(subagent ? [subagent] : [])]);
    // A folder with no project can still be given notes of user scope.
    this.files = logs.of(context.id || 'user').deliveries;
    // Shadow notes are not really delivered, so they are tracked under a key of their own.
    this.key = keyOf(shadow);
    this.instructionsKey = keyOf('instructions');
    // Saved at once, so that a compaction counts even if this recall misses its deadline.
    for (const key of compacted ? [this.key, this.instructionsKey] : [])
      this.files.write(key, afterCompaction(this.files.read(key), true, this.stored?.compactionKey));
  }

  lastMessageAt(): string | undefined {
    return [this.delivered().askedAt, this.stored?.repliedAt]
      .filter((at) => at !== undefined)
      .sort()
      .at(-1);
  }

  /** Every standing note on the first recall. After that, only those already delivered, in case one was updated. */
  standingSearch(): Pick<CandidateSearch, 'standing' | 'starting'> {
    const { standing: ids } = this.delivered();
    if (!ids) return { standing: standingNotes(this.context.ownMemories, 'all'), starting: true };
    const standing = this.context.ownMemories.flatMap(({ store, scope }) =>
      ids.flatMap((id) => {
        const note = noteById(store, id);
        return note?.state === 'active' ? [{ ...note, scope, score: 0 }] : [];
      }),
    );
    return { standing };
  }

  /**
   * Selects notes and marks them delivered. It is synchronous, so that two concurrent recalls cannot both send a note.
   */
  deliverNotes(candidates: readonly RecallCandidate[], budget: BlockBudget, prompted: boolean): NoteSelection {
    const delivered = this.delivered();
    const selection = selectNotes(withoutForgotten(this.context, candidates), budget, this.known(delivered));
    const standing = selection.selected.filter(({ origin }) => origin === 'standing').map(({ note }) => note.id);
    this.record('notes', {
      ...delivered,
      notes: { ...delivered.notes, ...digestsOf(selection) },
      standing:
        budget.totalBytes < MIN_BUDGET_BYTES
          ? delivered.standing
          : [...new Set([...(delivered.standing ?? []), ...standing])],
      askedAt: prompted ? new Date().toISOString() : delivered.askedAt,
    });
    return selection;
  }

  /** The candidates that a tool call may still be given. */
  lacking(candidates: readonly RecallCandidate[]): RecallCandidate[] {
    const known = this.knownAtAction(this.delivered());
    return candidates.filter(({ note, origin }) => !known(note, origin));
  }

  /** Like `deliverNotes`, for a tool call. A briefing that is due stays due, and an empty selection writes nothing. */
  deliverForAction(candidates: readonly RecallCandidate[], budget: BlockBudget): NoteSelection {
    const delivered = this.delivered();
    const selection = selectNotes(withoutForgotten(this.context, candidates), budget, this.knownAtAction(delivered));
    if (selection.block === '') return selection;
    const atAction = [...(delivered.atAction ?? []), ...selection.selected.map(({ note }) => digestOfWhole(note))];
    this.record('notes', { ...delivered, notes: { ...delivered.notes, ...digestsOf(selection) }, atAction });
    return selection;
  }

  /** Returns the instructions that the conversation lacks, and marks them delivered. */
  deliverInstructions(instructions: readonly Instruction[], roomBytes: number): string | undefined {
    const before = this.delivered('instructions');
    const { text, delivered } = undeliveredInstructions(instructions, before.notes, roomBytes);
    if (text !== '' || before.compaction) this.record('instructions', { ...before, notes: delivered });
    return text || undefined;
  }

  /** Tool calls give a note once, even if it fitted only in brief. */
  private knownAtAction(delivered: DeliveryRecord): AlreadyKnown {
    const known = this.known(delivered);
    return (note, origin) => (delivered.atAction?.includes(digestOfWhole(note)) ? ALREADY_GIVEN : known(note, origin));
  }

  /** A note that was given in brief is given again, in full, once a prompt or a tool call is about it. */
  private known(delivered: DeliveryRecord): AlreadyKnown {
    const { source, id, subagent } = this.conversation;
    let instructed: AlreadyKnown | undefined;
    return (note, origin) => {
      const forms = origin === 'standing' || note.brief ? [false, true] : [false];
      if (forms.some((brief) => delivered.notes[note.id] === digestOfNote({ ...note, brief }))) return ALREADY_GIVEN;
      const saidHere = !subagent && note.author === 'walker' && note.sources[0]?.conversation === id;
      if (saidHere && !delivered.compaction) return 'it was said in this conversation';
      return (instructed ??= knownFromInstructions(this.context, source))(note, origin);
    };
  }

  private delivered(kind: keyof DeliveryRecords = 'notes'): DeliveryRecord {
    return (
      this.callerRecordsFor(kind)?.[kind] ??
      afterCompaction(this.files.read(this.keyOf(kind)), false, this.stored?.compactionKey)
    );
  }

  private record(kind: keyof DeliveryRecords, delivered: DeliveryRecord): void {
    const callerRecords = this.callerRecordsFor(kind);
    if (callerRecords) callerRecords[kind] = delivered;
    else this.files.write(this.keyOf(kind), delivered);
  }

  /** The caller's records, where they apply. Shadow notes never reach its request, so they are tracked on disk. */
  private callerRecordsFor(kind: keyof DeliveryRecords): DeliveryRecords | undefined {
    return kind === 'notes' && this.shadow ? undefined : this.callerRecords;
  }

  private keyOf(kind: keyof DeliveryRecords): string {
    return kind === 'notes' ? this.key : this.instructionsKey;
  }
}
