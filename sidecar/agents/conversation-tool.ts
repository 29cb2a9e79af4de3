import type { Memory } from '../memory/memory';
import { findNote } from '../notes/note-storage';
import type { Forgotten } from '../notes/forgotten';
import { WaymarkError } from '../protocol/errors';
import type { ConversationPage } from '../protocol/tools';
import { cutMiddle } from '../text/shorten';
import { groupIntoTurns } from '../history/turns';

const PAGE_CHARS = 12_000;
const MESSAGE_CHARS = 3000;
const CALL_CHARS = 200;

/**
 * One page of a conversation for an agent, without what is private or forgotten. `name` is a conversation's id, or a
 * note's name, which opens its conversation at the note's first turn.
 */
export async function readConversationPage(
  memory: Memory,
  forgotten: Forgotten,
  name: string,
  fromTurn?: number,
): Promise<ConversationPage> {
  const { store, catalogue, ledger } = memory;
  const source = findNote(store, name)?.sources[0];
  const conversation = catalogue.resolve(source?.path ?? source?.conversation ?? name);
  if (conversation.private)
    throw new WaymarkError('private-conversation', 'That conversation is private. Go on without it.');
  const hidden = ledger.privateMessageKeys(conversation.key);
  const all = groupIntoTurns(await catalogue.messages(conversation.key));
  const first =
    fromTurn ?? Math.max(1, all.findIndex((turn) => turn.some(({ id }) => source?.messages.includes(id))) + 1);

  const turns: ConversationPage['turns'] = [];
  let roomChars = PAGE_CHARS;
  for (const [at, messages] of all.slice(first - 1).entries()) {
    const lines = messages
      .filter(({ key }) => !hidden.has(key))
      .flatMap(({ id, role, text, call }) => {
        const did = call?.command ?? (call?.wrote ? `wrote ${call.paths?.join(', ') ?? ''}` : '');
        const said = call
          ? `${did.slice(0, CALL_CHARS)}${call.error ? ` (${call.error})` : ''}`
          : cutMiddle(text, MESSAGE_CHARS);
        const kept = forgotten.hideIn(said, [{ conversation: conversation.id, messages: [id] }]);
        return kept === '' ? [] : `${role}: ${kept}`;
      });
    const text = cutMiddle(lines.join('\n'), PAGE_CHARS);
    if ((roomChars -= text.length) < 0 && turns.length > 0) break;
    turns.push({ number: first + at, date: messages[0]?.at ?? '', text });
  }
  return { id: conversation.id, turns, totalTurns: all.length };
}
