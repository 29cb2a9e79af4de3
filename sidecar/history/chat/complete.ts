import type { Client } from '../../core/clients';
import type { Core } from '../../core/core';
import type { ChatReply } from '../../protocol/chat';
import type { CheckedParams } from '../../protocol/methods';

/** Calls a model for `@waymark`, bills the target's project, and streams the text to the client that asked. */
export async function completeChat(
  { targets, models }: Core,
  { call, model, target, ...prompt }: CheckedParams<'chat/complete'>,
  client: Client,
  signal: AbortSignal,
): Promise<ChatReply> {
  const project = (target && (await targets.place(target)).project) ?? '';
  // Sending fails only when the client has gone, which also aborts the signal.
  const onText = (text: string) => void client.rpc.sendNotification('chat/text', { call, text }).catch(() => null);
  return models.chat.complete(model, prompt, { project, signal, onText });
}
