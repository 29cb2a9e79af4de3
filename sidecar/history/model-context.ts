import type { Conversation, DatedMessage } from '../conversations/catalogue';
import type { Memory } from '../memory/memory';
import { shorten } from '../text/shorten';
import { leadingWords } from '../transcripts/voice';
import { agentsOfTurns } from './turn-agents';
import { outcomeOf, storedTurns } from './turns';

const CALL_CHARS = 200;

/** The turns to send to a model, up to the message with the key `through`. Private turns are left out. */
export async function turnsToContinue(memory: Memory, conversation: Conversation, through?: string) {
  const stored = await storedTurns(memory, conversation);
  const keys = stored.flat().map(({ key }) => key);
  const last = through !== undefined && keys.includes(through) ? through : (keys.at(-1) ?? '');
  const hidden = memory.ledger.privateMessageKeys(conversation.key);
  const included = new Set(keys.slice(0, keys.indexOf(last) + 1).filter((key) => !hidden.has(key)));
  const turns = stored.map((turn) => turn.filter(({ key }) => included.has(key))).filter((turn) => turn.length > 0);
  const agentOf = agentsOfTurns(memory, conversation);
  const prompt = turns.at(-1)?.find(({ role }) => role === 'user');
  return {
    through: last,
    lastSaid: {
      prompt: prompt ? leadingWords(prompt) : '',
      reply: turns.at(-1)?.findLast(({ role }) => role === 'assistant')?.text ?? '',
    },
    turns: turns.map((turn) => ({
      agent: agentOf(turn),
      prompt: turn.find(({ role }) => role === 'user')?.text ?? '',
      reply: turn.flatMap((message) => (message.role === 'user' ? [] : asReplyText(message))).join('\n\n'),
    })),
  };
}

/** A tool call becomes a line of text, because the model lacks the other agent's tools and their output was not kept. */
function asReplyText({ text, call }: DatedMessage): string {
  if (!call) return text;
  const subject = shorten(call.command ?? call.paths?.join(', ') ?? '', CALL_CHARS);
  const outcome = outcomeOf(call);
  return `[Used ${call.name}${subject && `: ${subject}`}${outcome && outcome !== 'ok' ? ` (${outcome})` : ''}]`;
}
