import { emptyBill, type Bill } from '../../protocol/bill';
import { promptText, type Prompt, type Received } from '../calls/exchange';
import { splitReasoning } from '../calls/reasoning';
import { estimateTokens } from '../tokens';
import type { Pricing } from './terms';

/** Providers put the reply's schema before the model too. */
export function promptTokens(prompt: Prompt): number {
  return estimateTokens(promptText(prompt) + (prompt.schema ? JSON.stringify(prompt.schema) : ''));
}

/** A call that has not been made. No cache hit is counted on. */
export function expectedBill(input: number, output: number, pricing: Pricing): Bill {
  const tokens = { input, cached: 0, output: Math.ceil(output), thinking: 0 };
  return { calls: 1, tokens, usd: pricing(tokens), estimated: true };
}

/** A call that was turned away before the model saw it. */
export function freeBill(pricing: Pricing): Bill {
  const bill = emptyBill();
  return { ...bill, calls: 1, usd: pricing(bill.tokens) };
}

/** What has arrived, by the provider's counts where it gave them and by estimate where it did not. */
export function receivedBill(received: Received, estimatedInput: number, pricing: Pricing): Bill {
  const { written, ...prompt } = received.prompt ?? { input: estimatedInput, cached: 0, written: 0 };
  const tokens = { ...prompt, ...(received.completion ?? estimateCompletion(received)) };
  const estimated = !received.prompt || !received.completion;
  return { calls: 1, tokens, usd: received.usd ?? pricing(tokens, written), estimated };
}

function estimateCompletion({ text, thinking }: Received) {
  const { answer, reasoning } = splitReasoning(text);
  return { output: estimateTokens(answer), thinking: estimateTokens(thinking + reasoning) };
}
