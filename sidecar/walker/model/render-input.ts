import { tokenCeiling } from '../../models/token-estimates';
import { shorten } from '../../text/shorten';
import type { Message } from '../../transcripts/transcript';
import type { DistilRequest, Turn, WorkOutline } from '../distiller';
import { spansOf, type Span, type Voice } from '../../transcripts/voice';
import { renderKnownNotes, type ShownNote } from './known-notes';
import { closingLine } from './system-prompt';
import { dateAttribute, quote } from './escape-tags';

const BACKGROUND_TURNS = 3;
const BACKGROUND_SHARE = 0.3;
const WORK_SHARE = 0.25;
const SO_FAR_CHARS = 350;
/** A background turn cut to less than this is of no use. */
const MIN_TURN_TOKENS = 60;
const CUT = '[…]';

/** Builds the user message of the prompt. Known notes, background and work together stay within `extraTokens`. */
export function renderInput(request: DistilRequest, known: ShownNote[], extraTokens: number): string {
  const background = renderBackground(request.background, extraTokens * BACKGROUND_SHARE);
  const work = renderWork(request.work ?? [], extraTokens * WORK_SHARE);
  const { notes, names } = renderKnownNotes(known, extraTokens - tokenCeiling([...background, ...work].join('\n')));
  const turns = request.turns.map((turn) => renderTurn(turn, toUtterances(turn.messages)));
  return [
    ...section('known_notes', notes),
    ...section('other_notes', names.length > 0 ? [names.join(' ')] : []),
    ...section('background', background),
    ...section('new_turns', turns),
    ...section('work', work),
    closingLine(request.mayWait),
  ].join('\n\n');
}

function section(tag: string, items: string[]): string[] {
  return items.length > 0 ? [`<${tag}>\n${items.join('\n')}\n</${tag}>`] : [];
}

/** A piece that does not fit is left out, and is worded without the model. Those that changed files go in first. */
function renderWork(work: WorkOutline[], budgetTokens: number): string[] {
  const render = ({ id, turns, changed, soFar = '' }: WorkOutline) =>
    `<piece id="${id}" turns="${turns.join()}"${changed ? ' changed="true"' : ''}>${quote(shorten(soFar, SO_FAR_CHARS))}</piece>`;
  let left = budgetTokens;
  const byNeed = work
    .filter(({ turns, soFar }) => turns.length > 0 || soFar)
    .sort((a, b) => Number(b.changed) - Number(a.changed));
  return byNeed
    .filter((piece) => (left -= tokenCeiling(render(piece)) + 1) >= 0)
    .sort((a, b) => a.id - b.id)
    .map(render);
}

const TAGS: Record<Voice, string> = {
  own: 'person',
  approved: 'approved',
  pasted: 'pasted',
  program: 'program',
  assistant: 'assistant',
};

/** Joins consecutive spans in one voice. A tool call appears only if it has `shown` text, as the assistant's words. */
function toUtterances(messages: Message[]): Span[] {
  const all: Span[] = [];
  for (const message of messages) {
    const { call } = message;
    const spans = spansOf(call?.shown ? { ...message, text: `[${call.name}] ${call.shown}` } : message);
    for (const { voice, text: untrimmed } of spans) {
      const text = untrimmed.trim();
      if (text === '') continue;
      const last = all.at(-1);
      if (last?.voice === voice) last.text += `\n\n${text}`;
      else all.push({ voice, text });
    }
  }
  return all;
}

function renderTurn({ number, messages }: Turn, said: Span[]): string {
  const lines = said.map(({ voice, text }) => `<${TAGS[voice]}>${quote(text)}</${TAGS[voice]}>\n`);
  return `<turn number="${number}"${dateAttribute(messages[0]?.at)}>\n${lines.join('')}</turn>`;
}

/** The latest turn gets the most room, since it is what a "yes, do that" refers to. */
function renderBackground(turns: Turn[], budgetTokens: number): string[] {
  const shown: string[] = [];
  let left = budgetTokens;
  for (const turn of turns.slice(-BACKGROUND_TURNS).reverse()) {
    const said = toUtterances(turn.messages);
    const share = turn === turns[0] ? left : Math.max(left * 0.65, Math.min(left, MIN_TURN_TOKENS));
    const cutTo = (chars: number) => said.map(({ voice, text }) => ({ voice, text: withoutMiddle(text, chars) }));
    const render = (chars: number) => renderTurn(turn, cutTo(chars));
    const text = renderToFit(share, render) ?? renderToFit(left, render);
    if (text === undefined) break;
    shown.unshift(text);
    left -= tokenCeiling(text) + 1;
  }
  return shown;
}

/** A reply's conclusion or question comes last, so more of the end is kept. */
function withoutMiddle(text: string, chars: number): string {
  if (text.length <= chars) return text;
  return `${text.slice(0, chars / 3)} ${CUT} ${text.slice((-2 * chars) / 3)}`;
}

const MIN_CHARS = 40;

/** Renders with fewer and fewer characters until the text fits. Undefined when too little would be left. */
function renderToFit(budgetTokens: number, render: (chars: number) => string): string | undefined {
  for (let chars = Math.floor(budgetTokens * 5); chars >= MIN_CHARS;) {
    const text = render(chars);
    const share = budgetTokens / tokenCeiling(text);
    if (share >= 1) return text;
    chars = Math.floor(chars * Math.min(0.9, share));
  }
  return undefined;
}
