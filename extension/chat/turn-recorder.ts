import type { ChatStep } from '../../sidecar/protocol/chat';
import { failureOf } from '../../sidecar/protocol/errors';
import type { Result } from '../../sidecar/protocol/methods';
import { coalesce } from '../coalesce';
import { notifyProblem } from '../commands/dialogs';
import { withLead } from '../../webview/shared/fixes';
import type { OfferModel } from './models/editor-models';
import { seatNameOf } from './models/provider';
import type { Confirm } from './tools/confirmations';
import type { ParticipantTurn } from './participant-turn';

const SAVE_DELAY_MS = 500;

type Stored = Result<'chat/store'> | Error | undefined;

/**
 * Saves a turn to the sidecar as it streams, one request at a time. A failure is returned, and shown in the status bar.
 */
export class TurnRecorder {
  /** The reply so far. Call `changed` after each change. */
  readonly steps: ChatStep[] = [];
  private readonly at = new Date().toISOString();
  private last: Promise<Stored> = Promise.resolve(undefined);
  private saveTimer?: NodeJS.Timeout;
  private ended = false;
  private hasMessage = false;

  constructor(
    private readonly turn: ParticipantTurn,
    private readonly id: string,
    private readonly offerModel: OfferModel,
  ) {}

  /** Stores the user's message. */
  begin(): Promise<Stored> {
    return this.send();
  }

  /** Text is saved after a short delay, and a change to a tool call at once. */
  changed(): void {
    const step = this.steps.at(-1);
    if (step && 'tool' in step) void this.sendPartial();
    else this.saveTimer ??= setTimeout(() => void this.sendPartial(), SAVE_DELAY_MS);
  }

  end(): void {
    this.ended = true;
    clearTimeout(this.saveTimer);
    void this.send(this.steps);
  }

  /** Wraps `confirm` to record its state on the current tool call. A cancelled question counts as declined. */
  recordConfirmations(confirm: Confirm): Confirm {
    const note = (state: 'asking' | 'running' | 'declined') => {
      const step = this.steps.at(-1);
      if (step && 'tool' in step) step.state = state;
      this.changed();
    };
    return async (proposal, action) => {
      let agreed = false;
      note('asking');
      try {
        return (agreed = await confirm(proposal, action));
      } finally {
        note(agreed ? 'running' : 'declined');
      }
    };
  }

  private readonly sendPartial = coalesce(async () => {
    clearTimeout(this.saveTimer);
    this.saveTimer = undefined;
    if (!this.ended) await this.send(this.steps, true);
  });

  private send(reply?: ChatStep[], growing?: true): Promise<Stored> {
    const { host, request, target, conversation, record } = this.turn;
    const message = { conversation: conversation.id, turn: this.id, at: this.at, prompt: this.turn.prompt };
    return (this.last = this.last.then(async () => {
      if (!target) return undefined;
      try {
        if (reply && !growing) await this.offerModel(request.model);
        const more = { reply, growing, continues: record.continues?.key, model: seatNameOf(request.model) };
        const stored = await host.request('chat/store', { ...message, ...more, target, holdsEdits: true });
        this.hasMessage = true;
        return stored;
      } catch (error) {
        // The answer itself says so if the message was not stored, but it has closed by the time that the reply is.
        if (reply && !growing && this.hasMessage)
          notifyProblem(withLead('The last answer of @waymark was not stored.', failureOf(error)));
        return error instanceof Error ? error : undefined;
      }
    }));
  }
}
