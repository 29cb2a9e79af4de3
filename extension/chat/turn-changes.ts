import { failureOf } from '../../sidecar/protocol/errors';
import { unlessAborted } from './cancellation';
import { showProblem, writeNotice } from './notices';
import type { ParticipantTurn } from './participant-turn';
import type { Confirm } from './tools/confirmations';
import type { AppliedEdit, EditHistory } from './tools/edit-history';

/** Holds a turn's edits and commands until its checkpoint is taken, and ends the answer with a way to take them back. */
export class TurnChanges {
  /** The edit tool adds to it. */
  readonly edits: AppliedEdit[] = [];
  private readonly taking: Promise<void>;
  private settled = false;
  private checkpoint?: string;
  private unreported?: unknown;
  private approved = false;

  /** The checkpoint is taken once `stored` settles, which is when the message is in its conversation. */
  constructor(
    private readonly turn: ParticipantTurn,
    message: string,
    stored: Promise<unknown>,
  ) {
    const { host, target, record } = turn;
    const conversation = record.continues?.key ?? `waymark:${record.conversation}`;
    this.taking = stored
      .then(async (result) => {
        if (!target || result instanceof Error) return;
        this.checkpoint = (await host.request('checkpoints/take', { target, conversation, message })).checkpoint;
      })
      .catch((error: unknown) => void (this.unreported = error))
      .then(() => void (this.settled = true));
  }

  /** Wraps `confirm`, which every tool that can change a file calls first. */
  afterCheckpoint(confirm: Confirm): Confirm {
    return async (proposal, action) => {
      const { stream, signal } = this.turn;
      if (!this.settled) stream.progress('Recording the files first…');
      await unlessAborted(signal, this.taking);
      signal.throwIfAborted();
      if (this.unreported) showProblem(stream, 'This message has no checkpoint.', failureOf(this.unreported));
      this.unreported = undefined;
      const agreed = await confirm(proposal, action);
      this.approved ||= agreed;
      return agreed;
    };
  }

  /** The editor's own Restore Checkpoint covers only edits made through an API that is not open to extensions. */
  offerRestore(history: EditHistory): void {
    const { stream, target, signal } = this.turn;
    const { checkpoint } = this;
    if (!this.approved || signal.aborted || (!checkpoint && this.edits.length === 0)) return;
    writeNotice(stream, '$(info) The chat’s Restore Checkpoint does not undo these changes. This does:');
    stream.button(
      checkpoint
        ? { command: 'waymark.restore', title: 'Restore Files', arguments: [{ target, checkpoint }] }
        : history.undoCommand(this.edits),
    );
  }
}
