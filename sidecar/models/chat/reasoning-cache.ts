import type { ChatToolCall } from '../../protocol/chat';
import { BoundedMap } from '../../system/bounded-map';
import type { Endpoint } from '../calls/call-types';

const CALLS_KEPT = 1000;

/** Data that a provider sent with a tool call and requires back with it. The editor's history cannot store it. */
export interface ToolCallReasoning {
  /** The reasoning of the turn that made the call, which DeepSeek requires. */
  reasoning?: string;
  /** Holds Gemini's thought signature. */
  extra?: object;
}

/** The reasoning data of recent tool calls. Each entry is sent back only to the model that produced it. */
export class ReasoningCache {
  private readonly entries = new BoundedMap<ToolCallReasoning>(CALLS_KEPT);

  set(endpoint: Endpoint, call: ChatToolCall, { reasoning, extra }: ToolCallReasoning): void {
    if (reasoning !== undefined || extra) this.entries.set(keyOf(endpoint, call), { reasoning, extra });
  }

  get(endpoint: Endpoint, call: ChatToolCall): ToolCallReasoning | undefined {
    return this.entries.get(keyOf(endpoint, call));
  }
}

const keyOf = ({ baseUrl, model }: Endpoint, { id, name }: ChatToolCall) => JSON.stringify([baseUrl, model, id, name]);
