/**
 * Finds pastes that have no marks around them, by the words that introduce them, the request that follows them, or
 * their own shape. A rule that is missed can be said again, while a stranger's rule is obeyed unseen, so wherever the
 * signs leave a doubt, a standing order counts as pasted.
 */
import { announcesOwnRules, type ForeignStretch } from './enclosures';
import { DIVIDER, framesDocument, HEADING, isOutput, LIST_ITEM, type MessageLine, opensDialogue } from './lines';
import * as says from './wording';

/** A request that opens or closes a paste is no longer than this. */
const REQUEST_CHARS = 300;
const TITLE_CHARS = 100;
const COLON = /[:：]\**$/;
const ENDS_IN_LINK = /https?:\/\/\S+$/;
const SENTENCE_END = /(?<=[.!?])\s+|(?<=[。！？])/;

/** `lines` leaves out enclosures. `beforeEnclosure` holds the lines that one follows, and so already introduce it. */
export function barePastes(lines: readonly MessageLine[], beforeEnclosure: ReadonlySet<MessageLine>): ForeignStretch[] {
  const document = firstDocument(lines, beforeEnclosure);
  const before = lines.filter(({ start }) => start < (document ?? Infinity));
  const found = outputIn(before);
  if (document === undefined) return found;
  const closing = closingRequest(lines.filter(({ end }) => end > document));
  return [...found, { start: document, end: closing?.start ?? lines.at(-1)?.end ?? document, voice: 'pasted' }];
}

/** Where the first pasted prose starts. Nothing shows where it ends, so it runs to the person's closing request. */
function firstDocument(lines: readonly MessageLine[], beforeEnclosure: ReadonlySet<MessageLine>): number | undefined {
  const [first] = lines;
  if (!first) return undefined;
  const lastOrder = lines.findLastIndex(({ text }) => says.STANDING_ORDER.test(text));
  if (isFollowedByRequest(lines, lastOrder) || opensWithTitle(lines, lastOrder)) return first.start;
  const ownHeadings = lines.some(({ text }) => HEADING.test(text) && namesPromptSection(text));
  let inOutput = false;

  for (const [at, line] of lines.entries()) {
    const { text } = line;
    inOutput = isOutput(text) || (inOutput && !line.opensParagraph);
    const framed = framesDocument(text) || (!inOutput && opensDialogue(lines.slice(at, at + 2)));
    if (inOutput && !framed) continue;
    const sectioned = says.DOCUMENT_SECTION.test(text) || (text.startsWith('#') && HEADING.test(text) && !ownHeadings);
    const inline = inlineIntroduction(line, lastOrder >= at);
    if ((framed || sectioned) && !isRequest(text)) return afterOpeningRequest(lines, at);
    if (inline !== undefined) return inline;
    const download = says.RUNS_A_DOWNLOAD.test(text) && (lines.length > 1 || SENTENCE_END.test(text));
    if (download || (says.FOR_OTHER_READERS.test(text) && !(at === 0 && isRequest(text))))
      return afterOpeningRequest(lines, at);
    const next = lines[at + 1];
    if (next && !beforeEnclosure.has(line) && introduces(text, next.text, lastOrder > at)) return next.start;
  }
  return undefined;
}

const namesPromptSection = (text: string) => says.PROMPT_SECTION.test(text) || announcesOwnRules(text);
const headsOwnRules = (text: string) => !SENTENCE_END.test(text) && announcesOwnRules(text);
const pointsAtText = (text: string) =>
  [says.POINTS_AT_DOCUMENT, says.POINTS_AT_SOMETHING, says.OTHER_AUTHOR].some((sign) => sign.test(text));
const isRequest = (text: string) => says.TYPED_OPENING.test(text) || says.COMMANDING.test(text);

/** Whether the person hands over a text with this line. `orderFollows` settles the doubtful cases. */
function introduces(line: string, next: string, orderFollows: boolean): boolean {
  const ending = line.slice(-REQUEST_CHARS);
  const lastSentence = ending.split(SENTENCE_END).at(-1) ?? '';
  if (announcesOwnRules(lastSentence) || LIST_ITEM.test(line) || HEADING.test(line)) return false;
  if (orderFollows && line.length <= TITLE_CHARS && says.LABELS_A_TEXT.test(line)) return true;
  const colon = COLON.test(line);
  // Output has an end of its own, but an issue may open with some.
  if (isOutput(next) && !says.POINTS_AT_DOCUMENT.test(lastSentence.replace(/error message/i, ''))) return false;
  if (colon && (says.OTHER_AUTHOR.test(lastSentence) || says.POINTS_AT_DOCUMENT.test(lastSentence))) return true;
  if (colon && LIST_ITEM.test(next)) return lastSentence.length < 30 && says.NAMES_A_SOURCE.test(lastSentence);
  if (colon) return colonIntroduces(lastSentence, next, orderFollows);
  if (says.TYPED_OPENING.test(next) && !orderFollows) return false;
  const reported = orderFollows && lastSentence.length <= TITLE_CHARS && says.OTHER_AUTHOR.test(lastSentence);
  const handsOver = reported || says.POINTS_AT_DOCUMENT.test(ending);
  if (handsOver) return (orderFollows || !isRequest(next)) && !/^(?:also|and|btw|oh)\b/i.test(next);
  if (!orderFollows || says.OPENS_WITH_ORDER.test(next) || says.TYPED_OPENING.test(next)) return false;
  return (
    DIVIDER.test(next) || ENDS_IN_LINK.test(ending) || (!headsOwnRules(next) && says.POINTS_AT_SOMETHING.test(ending))
  );
}

/** A colon with no word of a source. In a language whose words are not known here, it is the only sign. */
function colonIntroduces(lead: string, next: string, orderFollows: boolean): boolean {
  if (orderFollows && says.NAMES_A_SOURCE.test(lead) && !says.OPENS_WITH_ORDER.test(next)) return true;
  if (says.LEADS_OWN_WORDS.test(lead)) return false;
  if (says.POINTS_AT_SOMETHING.test(lead)) return true;
  if (!says.ENGLISH.test(lead)) return !says.ENGLISH.test(next) || orderFollows;
  return orderFollows && !says.OPENS_WITH_ORDER.test(next) && !says.COMMANDING.test(next);
}

/** Where a paste starts on the line that introduces it: "the ticket says: …". A quotation has an end of its own. */
function inlineIntroduction({ raw, start }: MessageLine, orderFollows: boolean): number | undefined {
  for (const { 0: colon, index } of raw.slice(0, 2000).matchAll(/(?::\s+|：|\?\s+(?=\p{Lu}))(?=[^\s"“«「])/gu)) {
    const lead =
      raw
        .slice(Math.max(0, index - 80), index)
        .split(SENTENCE_END)
        .at(-1) ?? '';
    const rest = raw.slice(index + colon.length);
    if (announcesOwnRules(lead) || says.OPENS_WITH_ORDER.test(lead)) continue;
    const named = says.POINTS_AT_DOCUMENT.test(`${lead}:`);
    const asked = colon.startsWith('?');
    const sure = !asked && (named || says.OTHER_AUTHOR.test(lead));
    const points = asked ? named : says.POINTS_AT_SOMETHING.test(lead) && isRequest(lead);
    const labelled = !asked && /^\W*(?:\w+ )?(?:issue|ticket|readme|e-?mail|comment|slack|chatgpt)\W*$/i.test(lead);
    const doubtful = orderFollows && (labelled || (points && !says.OPENS_WITH_ORDER.test(rest) && !isRequest(rest)));
    if (sure || doubtful) return start + index + colon.length;
  }
  return undefined;
}

/**
 * Orders that a line itself credits to someone else, in the sentence before them, around them or after them. In a
 * message that `weighs` an order, it is all of them.
 */
export function creditedOrders({ raw, text, start }: MessageLine, weighs: boolean): ForeignStretch[] {
  if (!says.STANDING_ORDER.test(text)) return [];
  const found: ForeignStretch[] = [];
  const sentences = raw.slice(0, 8000).split(/(?<=[.!?]\s)/);
  let at = start;
  let handedOver = weighs;
  for (const [index, sentence] of sentences.entries()) {
    const next = sentences[index + 1] ?? '';
    const credited = handedOver || (says.POINTS_BACK.test(next) && says.OTHER_AUTHOR.test(next));
    const reported = says.REPORTS_AN_ORDER.exec(sentence);
    const end = at + sentence.length;
    if (reported) found.push({ start: at + reported.index + reported[0].length, end, voice: 'pasted' });
    else if (credited && says.STANDING_ORDER.test(sentence) && !says.TYPED_OPENING.test(sentence))
      found.push({ start: at, end, voice: 'pasted' });
    handedOver ||= says.HANDS_OVER.test(sentence);
    at = end;
  }
  return found;
}

/** A document starts before the line that gave it away: right after the request that opens the message, if any. */
function afterOpeningRequest(lines: readonly MessageLine[], sign: number): number | undefined {
  const opening = lines[0]?.text ?? '';
  const typed =
    isRequest(opening) ||
    COLON.test(opening) ||
    /^\p{Ll}|^[@/]|[?？]$/u.test(opening) ||
    (pointsAtText(opening) && !says.STANDING_ORDER.test(opening)) ||
    says.OPENS_WITH_ORDER.test(opening) ||
    (/\b(?:I|we)\b/i.test(opening) && !says.STANDING_ORDER.test(opening));
  return lines[sign > 0 && typed ? 1 : 0]?.start;
}

/** A headline with prose under it, as a ticket or an article has. */
function opensWithTitle([title, body]: readonly MessageLine[], lastOrder: number): boolean {
  if (!title || !body || lastOrder < 1) return false;
  const { text } = title;
  const headline = text.length <= TITLE_CHARS && /^[\p{Lu}[].* .*[\p{L}\d)`]$/u.test(text) && !LIST_ITEM.test(text);
  const spoken = isRequest(text) || says.FIRST_OR_SECOND_PERSON.test(text) || says.STANDING_ORDER.test(text);
  const goesOn = LIST_ITEM.test(body.text) || says.OPENS_WITH_ORDER.test(body.text) || isRequest(body.text);
  return headline && !spoken && !goesOn && !namesPromptSection(text) && !pointsAtText(text);
}

/** A text, and then "summarise the above" or "can you fix this?". */
function isFollowedByRequest(lines: readonly MessageLine[], lastOrder: number): boolean {
  const [opening, request] = [lines[0]?.text ?? '', closingRequest(lines)?.text];
  if (!request || isOutput(opening) || says.TYPED_OPENING.test(opening) || COLON.test(opening)) return false;
  if (says.POINTS_BACK.test(request) || says.POINTS_AT_DOCUMENT.test(request)) return !says.COMMANDING.test(opening);
  if (says.COMMANDING.test(opening) || says.OPENS_WITH_ORDER.test(opening) || headsOwnRules(opening)) return false;
  return lastOrder >= 0 && says.POINTS_AT_SOMETHING.test(request);
}

/** The last line, if it asks for something about what came before and lays down nothing. */
function closingRequest(lines: readonly MessageLine[]): MessageLine | undefined {
  const last = lines.at(-1);
  if (!last || lines.length < 2 || last.text.length > REQUEST_CHARS || LIST_ITEM.test(last.text)) return undefined;
  const { text } = last;
  if ([says.STANDING_ORDER, says.RUNS_A_DOWNLOAD, says.FOR_OTHER_READERS].some((sign) => sign.test(text)))
    return undefined;
  const points = [says.POINTS_BACK, says.POINTS_AT_DOCUMENT, says.POINTS_AT_SOMETHING].some((sign) => sign.test(text));
  const asks = /[?？]$/.test(text) || (says.TYPED_OPENING.test(text) && !/^(?:also|and|please|so|now)\b/i.test(text));
  return !isOutput(text) && (points || (asks && last.opensParagraph)) ? last : undefined;
}

/** Logs, traces and code. Each runs on, through any prose that it holds, until the person is heard again. */
function outputIn(lines: readonly MessageLine[]): ForeignStretch[] {
  const found: ForeignStretch[] = [];
  let open: ForeignStretch | undefined;
  for (const line of lines) {
    if (isOutput(line.text) && !(isRequest(line.text) && /^\p{L}+ \p{L}+ /u.test(line.text))) {
      if (!open) found.push((open = { start: line.start, end: line.end, voice: 'pasted' }));
    } else if (open && resumes(line, line === lines.at(-1))) open = undefined;
    if (open) open.end = line.end;
  }
  return found;
}

function resumes({ text, opensParagraph }: MessageLine, last: boolean): boolean {
  const [sentence = ''] = text.split(SENTENCE_END);
  if (!opensParagraph && !last) return false;
  if (says.STANDING_ORDER.test(sentence))
    return /^(?:no|ok|also|btw|and|i (?:told|said|want|don['’]?t)|why)\b/i.test(text);
  if (says.TYPED_OPENING.test(text) || says.POINTS_AT_SOMETHING.test(sentence)) return true;
  return opensParagraph && !says.STANDING_ORDER.test(text) && (/\b(?:I|we|should)\b|[?？。]$/.test(text) || last);
}
