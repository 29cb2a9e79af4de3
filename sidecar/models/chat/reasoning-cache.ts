import type { ChatToolCall } from '../../protocol/chat';
import { Recent } from '../../system/recent';
import type { Endpoint } from '../calls/exchange';

const CALLS_KEPT = 1000;

/** What a provider sent with a tool call and wants back with it. The editor's history has no place for it. */
export interface Thought {
  /** The reasoning of the turn that made the call, which DeepSeek requires. */
  reasoning?: string;
  /** Holds Gemini's thought signature. */
  extra?: object;
}

/** The thoughts behind the latest tool calls. Each goes back only to the model that had it. */
export class Thoughts {
  private readonly kept = new Recent<Thought>(CALLS_KEPT);

  keep(endpoint: Endpoint, call: ChatToolCall, { reasoning, extra }: Thought): void {
    if (reasoning !== undefined || extra) this.kept.set(keyOf(endpoint, call), { reasoning, extra });
  }

  of(endpoint: Endpoint, call: ChatToolCall): Thought | undefined {
    return this.kept.get(keyOf(endpoint, call));
  }
}

const keyOf = ({ baseUrl, model }: Endpoint, { id, name }: ChatToolCall) => JSON.stringify([baseUrl, model, id, name]);
