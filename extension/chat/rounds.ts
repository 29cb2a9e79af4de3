import * as vscode from 'vscode';
import type { ChatMessage, ChatStep, ChatToolCall } from '../../sidecar/protocol/chat';
import { WaymarkError } from '../../sidecar/protocol/errors';
import { plural } from '../../sidecar/wording/format';
import { BYTES_PER_TOKEN, cutTo, fitted, roughTokens, type EarlierTurn } from './context-window';
import { noteAllowed } from './models/consent';
import { toEditorMessages } from './models/messages';
import { VENDOR } from './models/provider';
import { describeReceipt, type Receipts } from './models/receipts';
import { instructions } from './prompt';
import { remark } from './remarks';
import type { Storing } from './storing';
import { useTool, type Tool } from './tools/tool';
import type { Turn } from './turn';
import { until } from './waiting';

const MOST_ROUNDS = 30;
const LONGEST_OUTPUT_CHARS = 40_000;

export interface Work {
  /** The person's standing instructions. */
  standing: string;
  earlier: EarlierTurn[];
  tools: Tool[];
  receipts: Receipts;
  /** This turn's messages and steps. They grow in place, so that a cancelled or failed turn keeps what it had. */
  messages: ChatMessage[];
  storing: Storing;
}

/** Lets the model speak and call tools until it is done. Gives the facts for the answer's last line. */
export async function replyInRounds(
  turn: Turn,
  { standing, earlier, tools, receipts, messages, storing }: Work,
): Promise<string[]> {
  const { request, stream, signal } = turn;
  const { model } = request;
  const { steps } = storing;
  const opening = instructions(turn, standing);
  const offered = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  const fixedTokens = roughTokens([opening, offered]);
  const outputChars = Math.min(LONGEST_OUTPUT_CHARS, Math.floor((model.maxInputTokens * BYTES_PER_TOKEN) / 4));
  const receipt = receipts.open(turn);
  const options = {
    tools: offered,
    justification: 'Waymark answers your @waymark messages with the model that you picked.',
    modelOptions: model.vendor === VENDOR ? receipt.modelOptions : undefined,
  };
  try {
    for (let round = 1; ; round++) {
      signal.throwIfAborted();
      const sent = fitted(earlier, messages, model.maxInputTokens - fixedTokens);
      const { text, calls } = await speak(turn, [opening, ...sent.messages], options, { messages, storing });
      for (const call of calls) {
        const step: ChatStep = { tool: call.name, input: call.input, state: 'running' };
        steps.push(step);
        storing.grew();
        const { output, ok } = await useTool(tools, call, signal);
        messages.push({ role: 'tool', call: call.id, text: cutTo(output, outputChars) });
        step.ok = ok;
        if (step.state === 'running') delete step.state;
        storing.grew();
      }
      if (calls.length > 0 && round < MOST_ROUNDS) continue;

      if (calls.length > 0)
        remark(stream, `$(debug-pause) Paused after ${MOST_ROUNDS} steps. Say “continue” to go on.`);
      if (receipt.last?.stop === 'cut-off') remark(stream, '$(warning) The reply was cut off at the model’s limit.');
      else if (receipt.last?.stop === 'refused') remark(stream, '$(warning) The model refused to answer.');
      else if (steps.length === 0) remark(stream, '$(warning) The model gave an empty reply.');
      const usedTokens = fixedTokens + roughTokens(sent.messages) + roughTokens(text);
      return [
        ...describeReceipt(receipt, { usedTokens, windowTokens: model.maxInputTokens }),
        ...(sent.droppedTurns > 0 ? [`${plural(sent.droppedTurns, 'earlier turn')} left out`] : []),
      ];
    }
  } catch (error) {
    const { failure } = receipt;
    throw failure ? new WaymarkError(failure.code, failure.message, failure.fix) : error;
  } finally {
    receipt.close();
  }
}

/** Streams one reply. A call counts only once its reply is whole, since every call in a history needs its result. */
async function speak(
  { host, request, stream, token, signal }: Turn,
  prompt: ChatMessage[],
  options: vscode.LanguageModelChatRequestOptions,
  { messages, storing }: Pick<Work, 'messages' | 'storing'>,
): Promise<{ text: string; calls: ChatToolCall[] }> {
  const reply = { role: 'assistant' as const, text: '', calls: new Array<ChatToolCall>() };
  const calls: ChatToolCall[] = [];
  const { steps } = storing;
  const said = { text: '' };
  const listen = async () => {
    const response = await request.model.sendRequest(toEditorMessages(prompt), options, token);
    noteAllowed(host, request.model, true);
    for await (const part of response.stream) {
      if (signal.aborted) return;
      if (part instanceof vscode.LanguageModelToolCallPart) {
        calls.push({ id: part.callId, name: part.name, input: { ...part.input } });
      } else if (part instanceof vscode.LanguageModelTextPart && part.value !== '') {
        stream.markdown(reply.text === '' && steps.length > 0 ? `\n\n${part.value}` : part.value);
        if (reply.text === '') steps.push(said);
        said.text = reply.text += part.value;
        storing.grew();
      }
    }
  };
  try {
    // A cancelled model may neither speak again nor end its stream.
    await until(signal, listen());
    signal.throwIfAborted();
    reply.calls = calls;
    return reply;
  } finally {
    if (reply.text !== '' || reply.calls.length > 0) messages.push(reply);
  }
}
