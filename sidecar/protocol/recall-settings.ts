import * as z from 'zod';
import { setting, whole } from './setting';

export const recallSettings = {
  'recall.enabled': setting(
    z.boolean(),
    true,
    "Automatic recall and the assistant's memory tools: true or false",
    true,
  ),
  'recall.onPrompt': setting(z.boolean(), true, 'Recall on each prompt: true or false', true),
  'recall.onReply': setting(
    z.boolean(),
    true,
    "Recall on the assistant's last reply when the prompt is short: true or false",
    true,
  ),
  'recall.onAction': setting(z.boolean(), true, "Recall on an agent's commands, edits and errors: true or false", true),
  'recall.time': setting(
    z.boolean(),
    true,
    'Tell the model the date and the gap since the last message: true or false',
    true,
  ),
  'recall.budgetBytes': setting(whole(256, 1_000_000), 4096, "Most bytes for a prompt's notes, 256 to 1000000", true),
  'recall.briefingBytes': setting(
    whole(256, 1_000_000),
    8192,
    "Most bytes for a conversation's briefing, 256 to 1000000",
    true,
  ),
  'recall.deadlineMs': setting(whole(1, 60_000), 1000, 'Milliseconds that a prompt waits for recall, 1 to 60000', true),
  'recall.shadow': setting(z.boolean(), false, 'Log what would be recalled, and inject nothing: true or false', true),
};
