import type { Settings } from '../../projects/settings';
import { emptyBill } from '../../protocol/bill';
import type { ChatPrompt, ChatReply } from '../../protocol/chat';
import { failureOf } from '../../protocol/errors';
import type { Store } from '../../store/store';
import { PATIENCE, withDeadline } from '../calls/call';
import { firstDialect } from '../calls/dialect';
import { Keys } from '../keys';
import { Cap } from '../money/cap';
import { Meter } from '../money/meter';
import { Spend } from '../money/spend';
import { termsOf } from '../money/terms';
import { Registry } from '../registry';
import { converse } from './converse';

export interface ChatCall {
  /** What the spend is booked to. */
  project: string;
  signal: AbortSignal;
  onText: (piece: string) => void;
}

/** The person's models as the editor's chat uses them. The person asks for each call, so the daily cap does not apply. */
export class ChatModels {
  private readonly keys: Keys;
  private readonly registry: Registry;
  private readonly spend: Spend;

  constructor({ machine, settings, home }: { machine: Store; settings: Settings; home: string }) {
    this.keys = new Keys(home, Date.now);
    this.registry = new Registry(machine, this.keys);
    this.spend = new Spend(machine, new Cap(machine, settings, Date.now), Date.now);
  }

  offerKey(variable: string, value: string | undefined): void {
    this.keys.offer(variable, value);
  }

  complete(name: string, prompt: ChatPrompt, { project, signal: outer, onText }: ChatCall): Promise<ChatReply> {
    return withDeadline(name, PATIENCE.callMs, outer, async (signal) => {
      const model = this.registry.get(name);
      const { pricing, contextTokens } = await termsOf(model, Date.now);
      let bill = emptyBill();
      const meter = new Meter(this.spend, name, pricing, {
        purpose: 'explicit',
        project,
        signal,
        onBill: (soFar) => (bill = soFar),
      });
      try {
        const endpoint = { ...model, key: await this.keys.resolve(model, signal) };
        const dialect = model.dialect ?? firstDialect(model);
        const { usedTokens, ...reply } = await converse(prompt, { endpoint, dialect, meter, signal, onText });
        return { ...reply, bill, context: { usedTokens, windowTokens: contextTokens } };
      } catch (error) {
        if (failureOf(error).code === 'model-login') this.keys.distrust(model);
        throw error;
      }
    });
  }
}
