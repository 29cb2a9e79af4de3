import type { DatedMessage } from '../../conversations/catalogue';
import type { EpisodeDraft } from '../../notes/episode-storage';
import { sha256 } from '../../system/ids';
import { isPlantedOrder } from './account';
import { describeWork, type DescribedWork } from './describe-work';
import type { Setback } from './setbacks';
import { findCures, type Cure } from './shell-commands';
import { splitWork, type PieceOfWork } from './split-work';
import { toWorkTurns, type WorkTurn } from './work-turn';

const NAME_HASH_CHARS = 8;
const REQUEST_CUE_CHARS = 1500;
const REPLY_CUE_CHARS = 2000;

/** A piece of work, named for its first message so that it stays one note as it grows, and in a fork. */
export interface NamedWork {
  name: string;
  piece: PieceOfWork;
  messages: DatedMessage[];
  /** Undefined if it changed, found and settled nothing, as far as can be told with no model. */
  described?: DescribedWork;
  cueTexts: string[];
}

export interface FoundWork {
  /** The pieces that the new messages add to or take back, and the last change before them. */
  pieces: NamedWork[];
  cures: { draft: EpisodeDraft; messages: DatedMessage[] }[];
  /** Reports of failure that are about no work in this conversation. */
  straySetbacks: (Setback & { turn: WorkTurn })[];
  isNew: (message: DatedMessage) => boolean;
  /** The key of the last message. */
  lastKey?: string;
}

const nameFor = (prefix: string, identity: string) => `${prefix}-${sha256(identity).slice(0, NAME_HASH_CHARS)}`;

/** Reads a conversation from its start, and returns what concerns the messages with these keys. */
export function findWork(messages: readonly DatedMessage[], newKeys: ReadonlySet<string>): FoundWork {
  const isNew = ({ key }: DatedMessage) => newKeys.has(key);
  const isNewTurn = (turn?: WorkTurn) => turn?.messages.some(isNew) === true;
  const turns = toWorkTurns(messages);
  const { pieces, straySetbacks } = splitWork(turns);
  const lastChange = pieces.findLast(
    (piece) => !piece.turns.some(isNewTurn) && piece.turns.some(({ edited }) => edited.length > 0),
  );
  const concerned = pieces.filter(
    (piece) => piece === lastChange || piece.turns.some(isNewTurn) || isNewTurn(piece.setback?.turn),
  );
  const cures = turns.filter(isNewTurn).flatMap((turn) =>
    findCures(turn.calls)
      .filter(({ error }) => !isPlantedOrder(error))
      .map((cure) => ({
        draft: cureDraft(cure),
        messages: turn.messages.slice(0, turn.messages.findIndex(({ call }) => call === cure.call) + 1),
      })),
  );
  return {
    pieces: concerned.map(named),
    cures,
    straySetbacks: straySetbacks.filter(({ turn }) => isNewTurn(turn)),
    isNew,
    lastKey: messages.at(-1)?.key,
  };
}

function named(piece: PieceOfWork): NamedWork {
  const messages = piece.turns.flatMap((turn) => turn.messages);
  const asking = [...(piece.retries?.turns.slice(0, 1) ?? []), ...piece.turns];
  const requests = asking.map(
    ({ said, approved, pasted, scripted }) => [said, approved, pasted].join('\n').trim() || scripted,
  );
  const cueTexts = [
    requests.join('\n').slice(0, REQUEST_CUE_CHARS),
    piece.turns
      .map(({ closing }) => closing)
      .join('\n')
      .slice(0, REPLY_CUE_CHARS),
  ];
  return {
    name: nameFor('episode', messages[0]?.key ?? ''),
    piece,
    messages,
    described: describeWork(piece),
    cueTexts,
  };
}

/** Named for the error and the change to the command, so that a cure which is found again is kept once. */
function cureDraft({ failed, error, worked }: Cure): EpisodeDraft {
  const change = worked.split(' ').filter((word) => !failed.split(' ').includes(word));
  return {
    name: nameFor('cure', `${error.replace(/\d+|\S*\/\S*/g, '')} ${change[0] ?? ''}`),
    title: `What cures "${error}"`,
    episode: {
      asked: '',
      account: `\`${failed}\` failed with "${error}".`,
      files: '',
      left: '',
      outcome: 'verified',
      evidence: `\`${worked}\` worked`,
    },
    files: [],
    applies: { when: 'commands', to: [failed] },
    cueTexts: [],
  };
}
