import { emptyBill, type Bill } from '../../protocol/bill';
import type { Pricing } from './model-specs';
import { promptText, type ModelPrompt, type ReceivedReply } from '../calls/call-types';
import { splitReasoning } from '../calls/reasoning-tags';
import { estimateTokens } from '../token-estimates';

/** Estimates a prompt's input tokens. The reply's schema counts, because providers pass it to the model. */
export function promptTokens(prompt: ModelPrompt): number {
  return estimateTokens(promptText(prompt) + (prompt.schema ? JSON.stringify(prompt.schema) : ''));
}

/** The estimated bill of a future call, assuming no cache hit. */
export function expectedBill(input: number, output: number, pricing: Pricing): Bill {
  const tokens = { input, cached: 0, output: Math.ceil(output), thinking: 0 };
  return { calls: 1, tokens, usd: pricing(tokens), estimated: true };
}

/** The bill of a call that was rejected before it reached the model. */
export function freeBill(pricing: Pricing): Bill {
  const bill = emptyBill();
  return { ...bill, calls: 1, usd: pricing(bill.tokens) };
}

/** The bill of the reply so far, from the provider's counts where it reported them and from estimates otherwise. */
export function receivedBill(received: ReceivedReply, estimatedInput: number, pricing: Pricing): Bill {
  const { written, ...prompt } = received.prompt ?? { input: estimatedInput, cached: 0, written: 0 };
  const tokens = { ...prompt, ...(received.completion ?? estimateCompletion(received)) };
  const estimated = !received.prompt || !received.completion;
  return { calls: 1, tokens, usd: received.usd ?? pricing(tokens, written), estimated };
}

function estimateCompletion({ text, thinking }: ReceivedReply) {
  const { answer, reasoning } = splitReasoning(text);
  return { output: estimateTokens(answer), thinking: estimateTokens(thinking + reasoning) };
}
