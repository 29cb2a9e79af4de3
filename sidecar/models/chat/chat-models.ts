import { emptyBill } from '../../protocol/bill';
import type { ChatPrompt, ChatReply } from '../../protocol/chat';
import type { CallerParts } from '../callers';
import { PATIENCE, withDeadline } from '../calls/call';
import { firstDialect } from '../calls/dialect';
import { withEndpoint } from '../keys';
import { Meter } from '../money/meter';
import { termsOf } from '../money/terms';
import { converse } from './converse';
import { Thoughts } from './reasoning-cache';

export interface ChatCall {
  /** What the spend is booked to. */
  project: string;
  signal: AbortSignal;
  onText: (piece: string) => void;
}

/** The person's models as the editor's chat uses them. The person asks for each call, so the daily cap does not apply. */
export class ChatModels {
  private readonly thoughts = new Thoughts();

  constructor(private readonly parts: CallerParts) {}

  complete(name: string, prompt: ChatPrompt, { project, signal: outer, onText }: ChatCall): Promise<ChatReply> {
    return withDeadline(name, PATIENCE.callMs, outer, async (signal) => {
      const model = this.parts.registry.get(name);
      const { pricing, contextTokens } = await termsOf(model, Date.now);
      let bill = emptyBill();
      const meter = new Meter(this.parts.spend, name, pricing, {
        purpose: 'explicit',
        project,
        signal,
        onBill: (soFar) => (bill = soFar),
      });
      return withEndpoint(this.parts.keys, model, signal, async (endpoint) => {
        const dialect = model.dialect ?? firstDialect(model);
        const conversing = { endpoint, dialect, thoughts: this.thoughts, meter, signal, onText };
        const { usedTokens, ...reply } = await converse(prompt, conversing);
        return { ...reply, bill, context: { usedTokens, windowTokens: contextTokens } };
      });
    });
  }
}
