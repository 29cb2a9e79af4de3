import { emptyBill } from '../../protocol/bill';
import type { ChatPrompt, ChatReply } from '../../protocol/chat';
import { resolveSpecs } from '../billing/model-specs';
import type { ModelServices } from '../callers';
import { initialDialect } from '../calls/dialect';
import { DEFAULT_TIMING, withDeadline } from '../calls/timeouts';
import type { ModelDefinition } from '../definition';
import type { ModelFaults } from '../faults';
import { withEndpoint } from '../key-store';
import { Meter } from '../billing/meter';
import { ReasoningCache } from './reasoning-cache';
import { streamChat, type StreamChatOptions } from './stream-chat';

export interface ChatCall {
  /** The project that the call is billed to. */
  project: string;
  signal: AbortSignal;
  onText: (piece: string) => void;
}

/** Calls the user's models for the editor's chat. The user starts each call, so the daily cap does not apply. */
export class ChatModels {
  private readonly reasoningCache = new ReasoningCache();
  private readonly learnt = new Map<string, StreamChatOptions['learnt']>();

  constructor(
    private readonly services: ModelServices,
    private readonly faults: ModelFaults,
  ) {}

  complete(name: string, prompt: ChatPrompt, call: ChatCall): Promise<ChatReply> {
    return this.faults.watch(name, () => this.stream(name, prompt, call));
  }

  private stream(name: string, prompt: ChatPrompt, { project, signal: outer, onText }: ChatCall): Promise<ChatReply> {
    return withDeadline(name, DEFAULT_TIMING.callMs, outer, async (signal) => {
      const model = this.services.registry.get(name);
      const { pricing, contextTokens } = await resolveSpecs(model, Date.now);
      let bill = emptyBill();
      const meter = new Meter(this.services.spend, name, pricing, {
        purpose: 'explicit',
        project,
        signal,
        onBill: (soFar) => (bill = soFar),
      });
      return withEndpoint(this.services.keys, model, signal, async (endpoint) => {
        const options = {
          endpoint,
          learnt: this.learntAbout(model),
          reasoningCache: this.reasoningCache,
          meter,
          signal,
          onText,
        };
        const { usedTokens, ...reply } = await streamChat(prompt, options);
        return { ...reply, bill, context: { usedTokens, windowTokens: contextTokens } };
      });
    });
  }

  private learntAbout(model: ModelDefinition): StreamChatOptions['learnt'] {
    const key = JSON.stringify([model.protocol, model.baseUrl, model.model]);
    // A chat thinks as much as the model likes.
    const dialect = { ...(model.dialect ?? initialDialect(model)), thinking: 'default' as const };
    const learnt = this.learnt.get(key) ?? { dialect, fallbacks: {} };
    this.learnt.set(key, learnt);
    return learnt;
  }
}
