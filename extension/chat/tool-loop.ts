import * as vscode from 'vscode';
import type { ChatMessage, ChatStep, ChatToolCall } from '../../sidecar/protocol/chat';
import { WaymarkError } from '../../sidecar/protocol/errors';
import { plural } from '../../sidecar/wording/format';
import { BYTES_PER_TOKEN, truncate, fitToContext, estimateTokens, type EarlierTurn } from './context-window';
import { recordConsent } from './models/consent';
import { toEditorMessages } from './models/message-conversion';
import { VENDOR } from './models/provider';
import { describeReceipt, type Receipts } from './models/receipts';
import { systemMessage } from './model-prompt';
import { writeNotice } from './notices';
import type { TurnRecorder } from './turn-recorder';
import { runTool, type Tool } from './tools/tool';
import type { ParticipantTurn } from './participant-turn';
import { unlessAborted } from './cancellation';

const MAX_ROUNDS = 30;
const MAX_OUTPUT_CHARS = 40_000;

export interface ToolLoopInput {
  /** The user's active instructions. */
  userInstructions: string;
  earlier: EarlierTurn[];
  tools: Tool[];
  receipts: Receipts;
  /** This turn's messages. They are appended in place, so that a cancelled or failed turn keeps what it had. */
  messages: ChatMessage[];
  recorder: TurnRecorder;
}

/** Calls the model and runs its tools until it stops. Returns the items for the answer's footer. */
export async function runToolLoop(
  turn: ParticipantTurn,
  { userInstructions, earlier, tools, receipts, messages, recorder }: ToolLoopInput,
): Promise<string[]> {
  const { request, stream, signal } = turn;
  const { model } = request;
  const { steps } = recorder;
  const opening = systemMessage(turn, userInstructions);
  const offered = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  const fixedTokens = estimateTokens([opening, offered]);
  const outputChars = Math.min(MAX_OUTPUT_CHARS, Math.floor((model.maxInputTokens * BYTES_PER_TOKEN) / 4));
  const receipt = receipts.open(turn);
  const options = {
    tools: offered,
    justification: 'Waymark answers your @waymark messages with the model that you picked.',
    modelOptions: model.vendor === VENDOR ? receipt.modelOptions : undefined,
  };
  try {
    for (let round = 1; ; round++) {
      signal.throwIfAborted();
      const sent = fitToContext(earlier, messages, model.maxInputTokens - fixedTokens);
      const { text, calls } = await streamReply(turn, [opening, ...sent.messages], options, {
        messages,
        recorder,
      });
      for (const call of calls) {
        const step: ChatStep = { tool: call.name, input: call.input, state: 'running' };
        steps.push(step);
        recorder.changed();
        const { output, ok } = await runTool(tools, call, signal);
        messages.push({ role: 'tool', call: call.id, text: truncate(output, outputChars) });
        step.ok = ok;
        if (step.state === 'running') delete step.state;
        recorder.changed();
      }
      if (calls.length > 0 && round < MAX_ROUNDS) continue;

      if (calls.length > 0)
        writeNotice(stream, `$(debug-pause) Paused after ${MAX_ROUNDS} steps. Say “continue” to go on.`);
      if (receipt.last?.stop === 'cut-off')
        writeNotice(stream, '$(warning) The reply was cut off at the model’s limit.');
      else if (receipt.last?.stop === 'refused') writeNotice(stream, '$(warning) The model refused to answer.');
      else if (steps.length === 0) writeNotice(stream, '$(warning) The model gave an empty reply.');
      const usedTokens = fixedTokens + estimateTokens(sent.messages) + estimateTokens(text);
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

/**
 * Streams one reply. Tool calls are recorded only once the reply is complete, since each call in a history needs a
 * result.
 */
async function streamReply(
  { host, request, stream, token, signal }: ParticipantTurn,
  prompt: ChatMessage[],
  options: vscode.LanguageModelChatRequestOptions,
  { messages, recorder }: Pick<ToolLoopInput, 'messages' | 'recorder'>,
): Promise<{ text: string; calls: ChatToolCall[] }> {
  const reply = { role: 'assistant' as const, text: '', calls: new Array<ChatToolCall>() };
  const calls: ChatToolCall[] = [];
  const { steps } = recorder;
  const textStep = { text: '' };
  const listen = async () => {
    const response = await request.model.sendRequest(toEditorMessages(prompt), options, token);
    recordConsent(host, request.model, true);
    for await (const part of response.stream) {
      if (signal.aborted) return;
      if (part instanceof vscode.LanguageModelToolCallPart) {
        calls.push({ id: part.callId, name: part.name, input: { ...part.input } });
      } else if (part instanceof vscode.LanguageModelTextPart && part.value !== '') {
        stream.markdown(reply.text === '' && steps.length > 0 ? `\n\n${part.value}` : part.value);
        if (reply.text === '') steps.push(textStep);
        textStep.text = reply.text += part.value;
        recorder.changed();
      }
    }
  };
  try {
    // After a cancellation, a model's stream may never end.
    await unlessAborted(signal, listen());
    signal.throwIfAborted();
    reply.calls = calls;
    return reply;
  } finally {
    if (reply.text !== '' || reply.calls.length > 0) messages.push(reply);
  }
}
