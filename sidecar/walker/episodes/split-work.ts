import { specificTerms } from '../../ranking/common-words';
import { searchTerms } from '../../ranking/search-terms';
import { asksForRecap } from '../../text/recap-request';
import { termsOfWord, words } from '../../text/words';
import { reportedIn } from './account';
import { commits } from './changed-files';
import { saysAllIsWell, setbackIn, type Setback } from './setbacks';
import { checkOf } from './shell-commands';
import type { WorkTurn } from './work-turn';

/** A request of this few words, stop words aside, carries on from the turn before. */
const BRIEF_WORDS = 4;
const RECAP_WORDS = 12;
/** Work of this size is one attempt. A fault in anything larger is mended as part of it. */
const ATTEMPT_TURNS = 2;
const ATTEMPT_FILES = 5;
/** Later work is a piece of its own, so that each account stays short enough to tell. */
const MAX_EDITING_TURNS = 4;
/** "Yes, do that": it leans on what was said before. */
const LEANS_BACK =
  /^(?:yes|yeah|yep|no|sure|go|do|sounds|looks|continue|proceed|both|option)\b|\b(?:it|that|this|them|those|these|too|also|as well|again|instead|still)\b/i;
/** "Undo that and use a lock": more is asked for than the undoing. */
const ASKS_FOR_MORE = /\b(?:instead|and|then|try|use|but)\b/i;

/** The turns that served one request. */
export interface PieceOfWork {
  turns: WorkTurn[];
  setback?: Setback & { turn: WorkTurn };
  /** The dead end that this is another try at. */
  retries?: PieceOfWork;
  /** The turn in which the person took back a report that it was broken. */
  cleared?: WorkTurn;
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
    // The answer to "where were we?" only repeats other episodes.
    if (turn.edited.length === 0 && asksForRecap(turn.said) && words(turn.said).length <= RECAP_WORDS) continue;
    const open = pieces.at(-1);
    const lastEdited = pieces.findLast((piece) => filesOf(piece).size > 0);
    const setback = setbackIn(turn);
    const faulted = setback && findFaulted(pieces, setback, turn);
    if (setback && !faulted) straySetbacks.push({ ...setback, turn });
    if (setback && faulted && (!faulted.setback || setback.outcome === 'reverted')) {
      faulted.setback = { ...setback, turn };
      if (setback.outcome === 'reported broken' && !isOneAttempt(faulted)) faulted.turns.push(turn);
      else pieces.push({ turns: [onlyUndoes(turn, setback, faulted) ? withoutWork(turn) : turn], retries: faulted });
    } else if (!setback && lastEdited?.setback?.outcome === 'reported broken' && clears(turn, lastEdited, open)) {
      delete lastEdited.setback;
      lastEdited.cleared = turn;
      pieces.push({ turns: [turn] });
    } else if (lastEdited && !lastEdited.setback && onlyChecksOrCommits(turn, lastEdited)) {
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

/** The piece whose subject and files a setback shares most, and the latest of equals. */
function findFaulted(pieces: PieceOfWork[], { subject }: Setback, turn: WorkTurn): PieceOfWork | undefined {
  const edited = pieces.filter((piece) => filesOf(piece).size > 0);
  // A transcript without tool calls shows a change only in the assistant's words.
  const suspects =
    edited.length > 0
      ? edited
      : pieces.filter(({ turns }) => turns.some(({ closing }) => reportedIn(closing) === 'change'));
  const last = suspects.at(-1);
  if (subject.size === 0 || (last && sharesFiles(last, turn))) return last;
  const shared = suspects.map((piece) => {
    const known = searchTerms(textOf(piece));
    // Earlier work is blamed only if most of the subject fits it.
    const count = [...subject].filter((term) => known.has(term)).length;
    return piece === last || count > subject.size / 2 ? count : 0;
  });
  return suspects[shared.lastIndexOf(Math.max(1, ...shared))];
}

/** Edits that only put files back are no new try. */
function onlyUndoes({ said, edited }: WorkTurn, { outcome }: Setback, faulted: PieceOfWork): boolean {
  const files = filesOf(faulted);
  return (
    outcome === 'reverted' && !ASKS_FOR_MORE.test(said) && edited.length > 0 && edited.every((file) => files.has(file))
  );
}

const withoutWork = (turn: WorkTurn): WorkTurn => ({ ...turn, calls: [], edited: [], closing: '' });

/** "It works now" clears a piece only soon after the report, with no edit between. */
function clears(turn: WorkTurn, faulted: PieceOfWork, open?: PieceOfWork): boolean {
  return (
    open?.retries === faulted && open.turns.length <= ATTEMPT_TURNS && turn.edited.length === 0 && saysAllIsWell(turn)
  );
}

/** A check that is run to look into something else says nothing of the piece. */
function onlyChecksOrCommits(turn: WorkTurn, piece: PieceOfWork): boolean {
  const { edited, calls, closing } = turn;
  if (edited.length > 0 || !calls.some((call) => commits(call) || checkOf(call))) return false;
  return reportedIn(closing) !== 'finding' || isBrief(turn) || isAboutSame(piece, turn);
}

function isBrief({ said, pasted, approved }: WorkTurn): boolean {
  if (pasted !== '' || approved.length > 500 || said.length > 300) return false;
  return (
    words(said).flatMap((word) => (/\P{ASCII}/u.test(word) ? termsOfWord(word) : termsOfWord(word).slice(-1))).length <=
    BRIEF_WORDS
  );
}

function textOf(piece: PieceOfWork): string {
  const turns = [...new Set([...piece.turns.slice(0, 1), ...piece.turns.slice(-3)])];
  const told = turns.map(({ said, closing }) => `${said.slice(0, 1000)} ${closing.slice(-3000)}`);
  return [...told, ...filesOf(piece)].join(' ');
}

function sharesFiles(piece: PieceOfWork, { edited }: WorkTurn): boolean {
  const files = filesOf(piece);
  return edited.some((file) => files.has(file));
}

function sharedTerms(piece: PieceOfWork, text: string): number {
  const known = specificTerms(textOf(piece));
  return [...specificTerms(text)].filter((term) => known.has(term)).length;
}

const isAboutSame = (piece: PieceOfWork, turn: WorkTurn) =>
  sharesFiles(piece, turn) || sharedTerms(piece, turn.said.slice(0, 1000)) > 0;

/** A short request is still new work if it, its files and its report have nothing to do with the piece. */
function changesSubject(piece: PieceOfWork, turn: WorkTurn): boolean {
  if (turn.edited.length === 0 || specificTerms(turn.said).size === 0 || LEANS_BACK.test(turn.said)) return false;
  return !isAboutSame(piece, turn) && sharedTerms(piece, turn.closing.slice(-3000)) < 2;
}

function continues(piece: PieceOfWork, turn: WorkTurn): boolean {
  const files = filesOf(piece);
  const answersQuestion = /[?？]\s*$/.test(piece.turns.at(-1)?.closing ?? '') && turn.edited.length === 0;
  if (changesSubject(piece, turn)) return false;
  if (files.size === 0)
    return answersQuestion || specificTerms(turn.said.slice(0, 1000)).size <= 2 || isAboutSame(piece, turn);
  const calls = piece.turns.flatMap((one) => one.calls);
  const committed = calls.findLastIndex(commits) > calls.findLastIndex(({ wrote }) => wrote);
  if (turn.edited.length === 0) return isBrief(turn);
  if (committed || turn.approved.length > 500) return false;
  if (isBrief(turn)) return true;
  const shared = turn.edited.filter((file) => files.has(file));
  return shared.length >= turn.edited.length / 2 && editingTurns(piece).length < MAX_EDITING_TURNS;
}
