import type { ChatStep } from '../../sidecar/protocol/chat';
import { failureOf } from '../../sidecar/protocol/errors';
import type { Result } from '../../sidecar/protocol/methods';
import { coalesce } from '../coalesce';
import { withLead } from '../../webview/shared/fixes';
import type { OfferModel } from './models/editor-models';
import { seatNameOf } from './models/provider';
import type { Confirm } from './tools/confirmations';
import type { Turn } from './turn';

const GROWTH_GAP_MS = 500;

type Stored = Result<'chat/store'> | Error | undefined;

/** Stores a turn as it goes, each call after the one before. A failure is returned, and shown on the pill. */
export class Storing {
  /** The reply so far. Whoever changes it calls `grew`. */
  readonly steps: ChatStep[] = [];
  private readonly at = new Date().toISOString();
  private last: Promise<Stored> = Promise.resolve(undefined);
  private due?: NodeJS.Timeout;
  private ended = false;

  constructor(
    private readonly turn: Turn,
    private readonly id: string,
    private readonly offerModel: OfferModel,
  ) {}

  /** The person's message. */
  begin(): Promise<Stored> {
    return this.send();
  }

  /** Text is stored a moment later, and a change to a tool call at once. */
  grew(): void {
    const step = this.steps.at(-1);
    if (step && 'tool' in step) void this.sendGrowth();
    else this.due ??= setTimeout(() => void this.sendGrowth(), GROWTH_GAP_MS);
  }

  end(): void {
    this.ended = true;
    clearTimeout(this.due);
    void this.send(this.steps);
  }

  /** Records on the open call that it waits for the person, and then their answer. No answer is a no. */
  noting(confirm: Confirm): Confirm {
    const note = (state: 'asking' | 'running' | 'declined') => {
      const step = this.steps.at(-1);
      if (step && 'tool' in step) step.state = state;
      this.grew();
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

  private readonly sendGrowth = coalesce(async () => {
    clearTimeout(this.due);
    this.due = undefined;
    if (!this.ended) await this.send(this.steps, true);
  });

  private send(reply?: ChatStep[], growing?: true): Promise<Stored> {
    const { host, request, target, conversation, record } = this.turn;
    const said = { conversation: conversation.id, turn: this.id, at: this.at, prompt: this.turn.prompt };
    return (this.last = this.last.then(async () => {
      if (!target) return undefined;
      try {
        if (reply && !growing) await this.offerModel(request.model);
        const more = { reply, growing, continues: record.continues?.key, model: seatNameOf(request.model) };
        const stored = await host.request('chat/store', { ...said, ...more, target });
        host.warn('chat');
        return stored;
      } catch (error) {
        host.warn('chat', withLead('The last @waymark turn was not stored.', failureOf(error)));
        return error instanceof Error ? error : undefined;
      }
    }));
  }
}
