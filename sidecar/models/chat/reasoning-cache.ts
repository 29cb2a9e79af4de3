import type { ChatToolCall } from '../../protocol/chat';
import { BoundedMap } from '../../system/bounded-map';
import type { Endpoint } from '../calls/call-types';

const CALLS_KEPT = 1000;

export type TurnPart = Record<string, unknown>;

/** Data that a provider sent with a tool call and requires back with it. The editor's history cannot store it. */
export interface ToolCallReasoning {
  /** The reasoning of the turn that made the call, which DeepSeek requires. */
  reasoning?: string;
  /** Holds Gemini's thought signature. */
  extra?: object;
  /** The whole turn as Anthropic or the Responses API sent it, if it has thinking that must go back unchanged. */
  turn?: TurnPart[];
}

/** The reasoning data of recent tool calls. Each entry is sent back only to the model that produced it. */
export class ReasoningCache {
  private readonly entries = new BoundedMap<ToolCallReasoning>(CALLS_KEPT);

  set(endpoint: Endpoint, call: ChatToolCall, { reasoning, extra, turn }: ToolCallReasoning): void {
    if (reasoning !== undefined || extra || turn) this.entries.set(keyOf(endpoint, call), { reasoning, extra, turn });
  }

  get(endpoint: Endpoint, call: ChatToolCall): ToolCallReasoning | undefined {
    return this.entries.get(keyOf(endpoint, call));
  }

  /** The turn that made exactly these calls. `callType` is the `type` of a tool call among its parts. */
  turnOf(endpoint: Endpoint, calls: ChatToolCall[], callType: string): TurnPart[] | undefined {
    const turn = calls[0] && this.get(endpoint, calls[0])?.turn;
    return turn?.filter(({ type }) => type === callType).length === calls.length ? turn : undefined;
  }
}

const keyOf = ({ baseUrl, model }: Endpoint, { id, name }: ChatToolCall) => JSON.stringify([baseUrl, model, id, name]);
