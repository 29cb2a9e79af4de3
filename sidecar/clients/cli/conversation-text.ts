import type { ConversationInfo } from '../../protocol/conversations';
import type { ShownConversation, ShownMessage, ShownTurn } from '../../protocol/history';
import { SOURCE_NAMES } from '../../protocol/kinds';
import { describeFootprint } from '../../wording/format';
import { describeFailure } from '../../wording/fixes';
import { day, indent, lines } from './terminal';
import { listFootprint } from './walks';

export function rowOf(one: ConversationInfo): string[] {
  return [
    one.id,
    day(one.date),
    SOURCE_NAMES[one.source],
    one.private ? 'private' : one.owed ? 'owed' : 'filed',
    one.title,
  ];
}

export function describeConversation(conversation: ShownConversation): string {
  const { title, turns, notices } = conversation;
  const standing = notices.flatMap((notice) => (notice.standing ? `Not filed: ${describeFailure(notice)}` : []));
  const head = lines(title, rowOf(conversation).slice(0, -1).join('  '), ...standing);
  return [head, ...turns.map(describeTurn)].join('\n\n');
}

function describeTurn({ number, messages, recalls, chips, interrupted }: ShownTurn): string {
  const said = messages.map((message, index) => describeMessage(message, messages[index - 1]));
  const recalled = recalls.map(({ notes, failure, shadow }) =>
    failure
      ? `Recall failed: ${describeFailure(failure)}`
      : `${shadow ? 'Logged, not given' : 'Recalled'}: ${notes.map(({ name }) => name).join(', ')}`,
  );
  return lines(
    `Turn ${number}, ${messages[0]?.at.slice(0, 16).replace('T', ' ') ?? ''} UTC`,
    ...recalled,
    ...said,
    interrupted && 'The reply was interrupted.',
    ...chips.map(({ footprint }) => `Filed: ${describeFootprint(footprint)}\n${listFootprint(footprint)}`),
  );
}

function describeMessage({ role, text, call }: ShownMessage, before?: ShownMessage): string {
  const speaker = role === 'user' ? 'You:' : (before?.role ?? 'user') === 'user' && 'Assistant:';
  if (!call) return lines(speaker, indent(text));
  const outcome = call.outcome && call.outcome !== 'ok' && `(${call.outcome})`;
  return lines(
    speaker,
    indent([`[${call.name}]`, call.command ?? call.paths?.join(', '), outcome].filter(Boolean).join(' ')),
  );
}
