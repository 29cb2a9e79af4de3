import { specificTerms } from '../../ranking/common-words';
import { termsOfWord, words } from '../../text/words';
import { reportedIn } from './account';
import { commits } from './changed-files';
import { setbackIn, type Setback } from './setbacks';
import { checkOf } from './shell-commands';
import type { WorkTurn } from './work-turn';

/** A request of this few words, stop words aside, carries on from the turn before. */
const BRIEF_WORDS = 4;
/** Work of this size is one attempt. A fault in anything larger is mended as part of it. */
const ATTEMPT_TURNS = 2;
const ATTEMPT_FILES = 5;
/** Later work is a piece of its own, so that each account stays short enough to tell. */
const MAX_EDITING_TURNS = 4;

/** The turns that served one request. */
export interface PieceOfWork {
  turns: WorkTurn[];
  setback?: Setback & { turn: WorkTurn };
  /** The dead end that this is another try at. */
  retries?: PieceOfWork;
}

export interface SplitWork {
  pieces: PieceOfWork[];
  /** Reports of failure that are about none of the pieces. */
  straySetbacks: (Setback & { turn: WorkTurn })[];
}

export const editingTurns = ({ turns }: PieceOfWork) => turns.filter(({ edited }) => edited.length > 0);
const filesOf = ({ turns }: PieceOfWork) => new Set(turns.flatMap(({ edited }) => edited));

/** Where a turn goes depends on no later turn, so a conversation splits the same way as it grows. */
export function splitWork(turns: readonly WorkTurn[]): SplitWork {
  const pieces: PieceOfWork[] = [];
  const straySetbacks: SplitWork['straySetbacks'] = [];
  for (const turn of turns) {
    const open = pieces.at(-1);
    const lastEdited = pieces.findLast((piece) => filesOf(piece).size > 0);
    const setback = setbackIn(turn);
    // A transcript without tool calls shows a change only in the assistant's words.
    const suspect =
      lastEdited ?? (open?.turns.some(({ closing }) => reportedIn(closing) === 'change') ? open : undefined);
    const faulted = setback && suspect && (setback.pointsBack || isAboutSame(suspect, turn)) ? suspect : undefined;
    if (setback && !faulted) straySetbacks.push({ ...setback, turn });
    if (setback && faulted && (!faulted.setback || setback.outcome === 'reverted')) {
      faulted.setback = { ...setback, turn };
      if (setback.outcome === 'reported broken' && !isOneAttempt(faulted)) faulted.turns.push(turn);
      else pieces.push({ turns: [turn], retries: faulted });
    } else if (lastEdited && !lastEdited.setback && onlyChecksOrCommits(turn)) {
      lastEdited.turns.push(turn);
    } else if (open && continues(open, turn)) {
      open.turns.push(turn);
    } else {
      pieces.push({ turns: [turn] });
    }
    const mended = pieces.findLast(
      ({ setback, turns }) => setback && turns.includes(setback.turn) && turns.includes(turn),
    );
    if (mended && turn.edited.length > 0) delete mended.setback;
  }
  return { pieces, straySetbacks };
}

function isOneAttempt(piece: PieceOfWork): boolean {
  return editingTurns(piece).length <= ATTEMPT_TURNS && filesOf(piece).size <= ATTEMPT_FILES;
}

function onlyChecksOrCommits({ edited, calls }: WorkTurn): boolean {
  return edited.length === 0 && calls.some((call) => commits(call) || checkOf(call));
}

function isBrief({ said, pasted, approved }: WorkTurn): boolean {
  if (pasted !== '' || approved.length > 500 || said.length > 300) return false;
  return (
    words(said).flatMap((word) => (/\P{ASCII}/u.test(word) ? termsOfWord(word) : termsOfWord(word).slice(-1))).length <=
    BRIEF_WORDS
  );
}

/** A turn that names no subject of its own is about what came before it. */
function isAboutSame(piece: PieceOfWork, turn: WorkTurn): boolean {
  const subject = specificTerms(turn.said.slice(0, 1000));
  const files = filesOf(piece);
  if (subject.size <= 2 || turn.edited.some((file) => files.has(file))) return true;
  const known = specificTerms(
    piece.turns
      .slice(-3)
      .map(({ said, closing }) => `${said.slice(0, 1000)} ${closing.slice(-3000)}`)
      .join(' '),
  );
  return [...subject].some((term) => known.has(term));
}

function continues(piece: PieceOfWork, turn: WorkTurn): boolean {
  const files = filesOf(piece);
  const answersQuestion = /[?？]\s*$/.test(piece.turns.at(-1)?.closing ?? '') && turn.edited.length === 0;
  if (files.size === 0) return answersQuestion || isAboutSame(piece, turn);
  const calls = piece.turns.flatMap((one) => one.calls);
  const committed = calls.findLastIndex(commits) > calls.findLastIndex(({ wrote }) => wrote);
  if (turn.edited.length === 0) return isBrief(turn);
  if (committed || turn.approved.length > 500) return false;
  if (isBrief(turn)) return true;
  const shared = turn.edited.filter((file) => files.has(file));
  return shared.length >= turn.edited.length / 2 && editingTurns(piece).length < MAX_EDITING_TURNS;
}
