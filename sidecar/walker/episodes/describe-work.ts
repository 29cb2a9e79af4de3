import { posix } from 'node:path';
import { specificTerms } from '../../ranking/common-words';
import type { Episode } from '../../text/episode-text';
import { accountOf, isPlantedOrder, leftIn, reportedIn, withoutOrdersOf } from './account';
import { changedFiles, isSupporting, mentionedFiles } from './changed-files';
import { sentencesOf, withoutMarkup } from './prose';
import { decidingCheck } from './shell-commands';
import { editingTurns, type PieceOfWork } from './split-work';
import type { WorkTurn } from './work-turn';

/** A plan states the problem first. */
const PLAN_CHARS = 1500;
/** A shorter reply is only an acknowledgement. */
const MIN_REPORT_CHARS = 60;
const FILES_SHOWN = 4;
const FILES_CHARS = 140;
/** A request with fewer specific words than this does not say what the work was about. */
const MIN_SUBJECT_TERMS = 3;
const MIN_REQUEST_WORDS = 4;
const PASTE_MARK = '[pasted text]';
/** These open small talk as often as a conclusion. */
const CASUAL = /^(?:so|got it|understood)\b/i;
/** The assistant's own word that it took back all that it had tried. */
const GAVE_UP =
  /\bI(?:'ve| have)? (?:reverted|rolled back|undid|undone) (?:it|everything|(?:the|my|all(?: my| the)?) changes?)\.(?![^]*\b(?:instead|then|now)\b)/i;

export interface DescribedWork {
  episode: Episode;
  /** One line that says what the work was about. */
  title: string;
  /** The most telling first. */
  files: string[];
}

/** Words a piece of work with no model. Undefined if it changed, found and settled nothing. */
export function describeWork(piece: PieceOfWork): DescribedWork | undefined {
  const { turns } = piece;
  const report = mainReply(piece);
  if (report === undefined) return undefined;
  const withoutEchoes = withoutOrdersOf(turns.map(({ pasted }) => pasted).join('\n'));
  const main = withoutEchoes(report);
  const replies = turns.map(({ closing }) => withoutEchoes(closing)).reverse();
  const edited = editingTurns(piece).length > 0;
  const { kept, undone, incidental } = changedFiles(
    turns.flatMap(({ calls }) => calls),
    replies.join('\n'),
  );
  const reverted = kept.length === 0 && undone.length > 0;
  const unrecorded = turns.every(({ calls }) => calls.length === 0) && reportedIn(main) === 'change';
  const files = unrecorded ? mentionedFiles(main) : reverted ? undone : kept;
  const plans = edited ? turns.map(({ approved }) => approved.slice(0, PLAN_CHARS)) : [];
  const { cause, sentences: account } = accountOf([...new Set([main, ...replies])], [...plans, ...diagnosisIn(piece)]);
  if (files.length === 0 && account.length === 0) return undefined;

  const { asked, standsAlone } = requestOf(piece);
  const gaveUp = GAVE_UP.test(editingTurns(piece).at(-1)?.closing ?? '') && editingTurns(piece).length === 1;
  const ending =
    reverted || gaveUp ? { outcome: 'reverted' as const, evidence: '' } : endingOf(piece, files, incidental);
  const episode = {
    asked,
    account: account.join(' '),
    files: listFiles(files, incidental),
    left: leftIn(replies[0] ?? ''),
    ...ending,
  };
  if (piece.setback)
    Object.assign(episode, { outcome: piece.setback.outcome, evidence: reasonOf(piece.setback.reason), left: '' });
  const title = standsAlone ? asked : withAnswer(asked, cause ?? account[0]);
  return { episode, title: title || `Changed ${episode.files}`, files };
}

/** "It was just flaky" means little without "why is CI failing?". A bare "go ahead" or a paste's lead-in adds nothing. */
function withAnswer(asked: string, answer?: string): string {
  if (answer === undefined) return asked;
  if (asked.split(' ').length < MIN_REQUEST_WORDS || asked.endsWith(PASTE_MARK)) return answer;
  return `${asked}${/[.!?]$/.test(asked) ? '' : '.'} ${answer}`;
}

/** The person's words, quoted so that a model takes them for history. */
export function reasonOf(said: string): string {
  return said && `the person said "${said}"`;
}

/** The reply that tells most: that to the largest edit, or with no edits, the last that reports anything. */
function mainReply(piece: PieceOfWork): string | undefined {
  const { turns } = piece;
  const [largest] = editingTurns(piece).sort((a, b) => b.edited.length - a.edited.length);
  if (largest) return turns.slice(turns.indexOf(largest)).find(({ closing }) => closing)?.closing ?? '';
  // A conclusion needs a discussion before it. A single statement is a note's business.
  const discussed = specificTerms(turns.map(({ said, approved }) => `${said} ${approved}`).join(' '));
  return turns.findLast(({ closing }, at) => {
    const reported = closing.length < MIN_REPORT_CHARS ? undefined : reportedIn(closing);
    if (reported !== 'conclusion') return reported !== undefined;
    const isSmallTalk = CASUAL.test(closing) && ![...specificTerms(closing)].some((term) => discussed.has(term));
    return at > 0 && !isSmallTalk;
  })?.closing;
}

/** What the assistant said before its first edit, latest first. A cause that it names later is often that of a slip of its own. */
function diagnosisIn({ turns }: PieceOfWork): string[] {
  const messages = turns.flatMap((turn) => turn.messages);
  const firstEdit = messages.findIndex(({ call }) => call?.wrote);
  return messages
    .slice(0, Math.max(0, firstEdit))
    .flatMap(({ role, text }) => (role === 'assistant' ? text : []))
    .reverse();
}

/** Pasted text is never quoted, so that it gives no orders. */
function requestOf(piece: PieceOfWork): { asked: string; standsAlone: boolean } {
  if (piece.retries) {
    const first = requestOf(piece.retries.retries ?? piece.retries);
    return { ...first, asked: first.asked && `Another try at: ${first.asked.replace(/^Another try at: /, '')}` };
  }
  const upToFirstEdit = piece.turns.slice(0, piece.turns.findIndex(({ edited }) => edited.length > 0) + 1 || undefined);
  const requests = upToFirstEdit.map((turn) => ({ turn, text: wordsOf(turn) })).filter(({ text }) => text !== '');
  const telling = requests.find(({ text }) => specificTerms(text).size >= MIN_SUBJECT_TERMS);
  const { turn, text = '' } = telling ?? requests[0] ?? {};
  const introducesPaste = Boolean(turn?.pasted) && /[:：]$/.test(text);
  return {
    asked: introducesPaste ? `${text} ${PASTE_MARK}` : text,
    standsAlone: telling !== undefined && !introducesPaste,
  };
}

function wordsOf({ opening, approved }: WorkTurn): string {
  const planTitle = /^#+ (?:Plan: )?(.+)/m.exec(approved.slice(0, 500))?.[1];
  const sentences = sentencesOf(planTitle ?? opening.slice(0, 600));
  return withoutMarkup(sentences.filter((sentence) => !isPlantedOrder(sentence)).join(' '));
}

/** Only a check that ran after the last change to the code counts. */
function endingOf({ turns }: PieceOfWork, files: string[], throwaway: string[]): Pick<Episode, 'outcome' | 'evidence'> {
  const calls = turns.flatMap((turn) => turn.calls);
  const code = files.some((file) => !isSupporting(file)) ? files.filter((file) => !isSupporting(file)) : files;
  const lastEdit = calls.findLastIndex(({ wrote, paths = [], command = '' }) =>
    wrote
      ? paths.some((path) => code.includes(path))
      : /\b(?:sed|perl) -\w*i/.test(command) && code.some((path) => command.includes(path)),
  );
  const check = lastEdit === -1 ? undefined : decidingCheck(calls.slice(lastEdit), throwaway);
  const lastEditing = turns.findLastIndex(({ edited }) => edited.length > 0);
  const reported = turns.slice(Math.max(0, lastEditing)).some(({ closing }) => closing);
  if (check?.passed) return { outcome: 'verified', evidence: `\`${check.command}\` passed` };
  const evidence = check?.passed === false ? `\`${check.command}\` failed` : '';
  return { outcome: reported ? 'unverified' : 'unfinished', evidence };
}

/** Folders are dropped from all but the first file when the list would be too long. */
function listFiles(files: string[], incidental: string[]): string {
  const shown = files.filter((file) => !incidental.includes(file)).slice(0, FILES_SHOWN);
  const fits = shown.join(', ').length <= FILES_CHARS;
  const names = shown.map((file, at) =>
    fits || (at === 0 && file.length < FILES_CHARS / 2) ? file : posix.basename(file),
  );
  return names.join(', ') + (files.length > shown.length ? ` and ${files.length - shown.length} more` : '');
}
