import type { ConversationInfo } from '../../../protocol/conversations';
import type { ShownConversation, ShownMessage, ShownTurn } from '../../../protocol/history';
import { SOURCE_NAMES } from '../../../protocol/kinds';
import { describeFootprint } from '../../../wording/format';
import { describeFailure } from '../../../wording/fixes';
import { formatDay, indent, joinLines } from '../terminal';
import { listFootprint } from './footprint-view';
import { shownSpans, VOICE_HEADINGS } from '../../../wording/voices';

export function conversationRow(conversation: ConversationInfo): string[] {
  return [
    conversation.id,
    formatDay(conversation.date),
    SOURCE_NAMES[conversation.source],
    conversation.private ? 'private' : conversation.owed ? 'owed' : 'filed',
    conversation.title,
  ];
}

export function describeConversation(conversation: ShownConversation): string {
  const { title, turns, notices } = conversation;
  const unresolved = notices.flatMap((notice) => (notice.standing ? `Not filed: ${describeFailure(notice)}` : []));
  const head = joinLines(title, conversationRow(conversation).slice(0, -1).join('  '), ...unresolved);
  return [head, ...turns.map(describeTurn)].join('\n\n');
}

function describeTurn({ number, agent, messages, recalls, chips, interrupted }: ShownTurn): string {
  const described = messages.map((message, index) => describeMessage(message, messages[index - 1]));
  const recalled = recalls.map(({ notes, failure, shadow }) =>
    failure
      ? `Recall failed: ${describeFailure(failure)}`
      : `${shadow ? 'Logged, not given' : 'Recalled'}: ${notes.map(({ name }) => name).join(', ')}`,
  );
  return joinLines(
    `Turn ${number}, ${messages[0]?.at.slice(0, 16).replace('T', ' ') ?? ''} UTC${agent ? `, in ${SOURCE_NAMES[agent]}` : ''}`,
    ...recalled,
    ...described,
    interrupted && 'The reply was interrupted.',
    ...chips.map(({ footprint }) => `Filed: ${describeFootprint(footprint)}\n${listFootprint(footprint)}`),
  );
}

function describeMessage(message: ShownMessage, previous?: ShownMessage): string {
  const { role, text, call } = message;
  if (role === 'user')
    return joinLines(...shownSpans(message).map((span) => `${VOICE_HEADINGS[span.voice]}:\n${indent(span.text)}`));
  const speaker = (previous?.role ?? 'user') === 'user' && 'Assistant:';
  if (!call) return joinLines(speaker, indent(text));
  const outcome = call.outcome && call.outcome !== 'ok' && `(${call.outcome})`;
  return joinLines(
    speaker,
    indent([`[${call.name}]`, call.command ?? call.paths?.join(', '), outcome].filter(Boolean).join(' ')),
  );
}
