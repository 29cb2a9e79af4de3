import { owedInstructions } from '../instructions/render';
import { conversationState, type ConversationState } from './conversation-state';
import { noteById } from '../notes/notes';
import type { Instruction } from '../protocol/instructions';
import type { ConversationRef } from '../protocol/recall';
import { choose, type Candidate, type Choice } from './choosing';
import { afterCompaction, digestOfNote, type Accounts, type Given, type GivenFiles } from './delivered-notes';
import type { RecallLogs } from './log';
import type { Search } from './recall';
import { standingNotes } from './standing';
import { knownFromInstructions, stillHeld, type Scene } from './recall-context';

/** No note fits in a smaller block, so the standing notes are left for a later recall. */
const SMALLEST_BUDGET_BYTES = 256;

/** One recall's view of a conversation. It tracks what has been delivered, so that each note is sent once. */
export class Conversing {
  readonly stored?: ConversationState;
  private readonly files: GivenFiles;
  private readonly key: string;
  /** Instructions are delivered in shadow mode too, so they are tracked apart from notes. */
  private readonly instructionsKey: string;
  private readonly accounts?: Accounts;
  private readonly shadow: boolean;

  constructor(
    logs: RecallLogs,
    private readonly scene: Scene,
    private readonly conversation: ConversationRef,
    { compacted, shadow, accounts }: { compacted: boolean; shadow: boolean; accounts?: Accounts },
  ) {
    this.accounts = accounts;
    this.shadow = shadow;
    this.stored = scene.memory && conversationState(scene.memory, conversation);
    // A folder with no project can still be given notes of user scope.
    this.files = logs.of(scene.id || 'user').given;
    // Shadow notes are not really delivered, so they are tracked under a key of their own.
    this.key = JSON.stringify([conversation.source, conversation.id, shadow]);
    this.instructionsKey = JSON.stringify([conversation.source, conversation.id, 'instructions']);
    // Saved at once, so that a compaction counts even if this recall misses its deadline.
    for (const key of compacted ? [this.key, this.instructionsKey] : [])
      this.files.write(key, afterCompaction(this.files.read(key), true, this.stored?.mark));
  }

  lastMessageAt(): string | undefined {
    return [this.given().askedAt, this.stored?.repliedAt]
      .filter((at) => at !== undefined)
      .sort()
      .at(-1);
  }

  /** Every standing note on the first recall. After that, only those already delivered, in case one was updated. */
  standing(): Pick<Search, 'standing' | 'starting'> {
    const { standing: ids } = this.given();
    if (!ids) return { standing: standingNotes(this.scene.own, 'all'), starting: true };
    const standing = this.scene.own.flatMap(({ store, scope }) =>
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
  give(candidates: readonly Candidate[], budgetBytes: number, prompted: boolean): Choice {
    const given = this.given();
    const instructed = knownFromInstructions(this.scene);
    const choice = choose(stillHeld(this.scene, candidates), budgetBytes, (note) => {
      if (given.notes[note.id] === digestOfNote(note)) return 'this conversation has already been given it';
      const saidHere = note.author === 'walker' && note.sources[0]?.conversation === this.conversation.id;
      return saidHere && !given.compaction ? 'it was said in this conversation' : instructed(note);
    });
    const standing = choice.given.filter(({ claim }) => claim === 'standing').map(({ note }) => note.id);
    this.record('notes', {
      ...given,
      notes: { ...given.notes, ...Object.fromEntries(choice.given.map(({ note }) => [note.id, digestOfNote(note)])) },
      standing:
        budgetBytes < SMALLEST_BUDGET_BYTES ? given.standing : [...new Set([...(given.standing ?? []), ...standing])],
      askedAt: prompted ? new Date().toISOString() : given.askedAt,
    });
    return choice;
  }

  /** Returns the instructions that the conversation lacks, and marks them delivered. */
  instruct(instructions: readonly Instruction[], roomBytes: number): string | undefined {
    const before = this.given('instructions');
    const { text, given } = owedInstructions(instructions, before.notes, roomBytes);
    if (text !== '' || before.compaction) this.record('instructions', { ...before, notes: given });
    return text || undefined;
  }

  private given(kind: keyof Accounts = 'notes'): Given {
    return this.callers(kind)?.[kind] ?? afterCompaction(this.files.read(this.keyOf(kind)), false, this.stored?.mark);
  }

  private record(kind: keyof Accounts, given: Given): void {
    const accounts = this.callers(kind);
    if (accounts) accounts[kind] = given;
    else this.files.write(this.keyOf(kind), given);
  }

  /** The caller's records, where they apply. Shadow notes never reach its request, so they are tracked on disk. */
  private callers(kind: keyof Accounts): Accounts | undefined {
    return kind === 'notes' && this.shadow ? undefined : this.accounts;
  }

  private keyOf(kind: keyof Accounts): string {
    return kind === 'notes' ? this.key : this.instructionsKey;
  }
}
