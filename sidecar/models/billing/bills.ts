import { emptyBill, type Bill, type Tokens } from '../../protocol/bill';
import type { Pricing } from './model-specs';
import { promptText, type ModelPrompt, type ReceivedReply } from '../calls/call-types';
import { splitReasoning } from '../calls/reasoning-tags';
import { estimateTokens } from '../token-estimates';

/** Estimates a prompt's input tokens. The reply's schema counts, because providers pass it to the model. */
export function promptTokens(prompt: ModelPrompt): number {
  return estimateTokens(promptText(prompt) + (prompt.schema ? JSON.stringify(prompt.schema) : ''));
}

/** What tokens cost. `reportedUsd` is the provider's or the agent's own figure, which comes first. */
function cost(pricing: Pricing, tokens: Tokens, written = 0, reportedUsd?: number): Pick<Bill, 'usd' | 'listUsd'> {
  const usd = reportedUsd ?? (pricing.list ?? pricing)(tokens, written);
  return pricing.list && usd !== null ? { usd: null, listUsd: usd } : { usd };
}

/** The estimated bill of a future call, assuming no cache hit. */
export function expectedBill(input: number, output: number, pricing: Pricing): Bill {
  const tokens = { input, cached: 0, output: Math.ceil(output), thinking: 0 };
  return { calls: 1, tokens, ...cost(pricing, tokens), estimated: true };
}

/** The bill of a call that was rejected before it reached the model. */
export function freeBill(pricing: Pricing): Bill {
  const bill = emptyBill();
  return { ...bill, calls: 1, ...cost(pricing, bill.tokens) };
}

/** The bill of the reply so far, from the provider's counts where it reported them and from estimates otherwise. */
export function receivedBill(received: ReceivedReply, estimatedInput: number, pricing: Pricing): Bill {
  const { written, ...prompt } = received.prompt ?? { input: estimatedInput, cached: 0, written: 0 };
  const tokens = { ...prompt, ...(received.completion ?? estimateCompletion(received)) };
  const estimated = !received.prompt || !received.completion;
  return { calls: 1, tokens, ...cost(pricing, tokens, written, received.usd), estimated };
}

function estimateCompletion({ text, thinking }: ReceivedReply) {
  const { answer, reasoning } = splitReasoning(text);
  return { output: estimateTokens(answer), thinking: estimateTokens(thinking + reasoning) };
}
