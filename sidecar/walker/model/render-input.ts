import { tokenCeiling } from '../../models/token-estimates';
import type { Message } from '../../transcripts/transcript';
import type { DistilRequest, KnownNote, Turn } from '../distiller';
import { closingLine } from './system-prompt';
import { quote } from './escape-tags';

const BACKGROUND_TURNS = 3;
const BACKGROUND_SHARE = 0.4;
/** A background turn cut to less than this is of no use. */
const MIN_TURN_TOKENS = 60;
const RELATED_NOTES = 12;
const RELATED_QUERIES = 8;
const CUT = '[…]';

/** Builds the user message of the prompt. Related notes and background together stay within `extraTokens`. */
export function renderInput(request: DistilRequest, extraTokens: number): string {
  const background = renderBackground(request.background, extraTokens * BACKGROUND_SHARE);
  const notes = renderNotes(relatedNotes(request), extraTokens - tokenCeiling(background.join('\n')));
  const turns = request.turns.map((turn) => renderTurn(turn, toUtterances(turn.messages)));
  return [
    ...section('known_notes', notes),
    ...section('background', background),
    ...section('new_turns', turns),
    closingLine(request.mayWait),
  ].join('\n\n');
}

function section(tag: string, items: string[]): string[] {
  return items.length > 0 ? [`<${tag}>\n${items.join('\n')}\n</${tag}>`] : [];
}

interface Utterance {
  speaker: 'person' | 'assistant';
  text: string;
}

/**
 * Joins consecutive messages of one speaker. A tool call appears only if it has `shown` text, as the assistant's words.
 */
function toUtterances(messages: Message[]): Utterance[] {
  const all: Utterance[] = [];
  for (const { role, text: said, call } of messages) {
    const text = role === 'tool' ? call?.shown && `[${call.name}] ${call.shown}` : said;
    if (!text) continue;
    const speaker = role === 'user' ? 'person' : 'assistant';
    const last = all.at(-1);
    if (last?.speaker === speaker) last.text += `\n\n${text}`;
    else all.push({ speaker, text });
  }
  return all;
}

/** All that the model may see of some turns. */
export function textOf(turns: Turn[]): string {
  return turns.flatMap(({ messages }) => toUtterances(messages).map(({ text }) => text)).join('\n');
}

function renderTurn({ number, messages }: Turn, said: Utterance[]): string {
  const lines = said.map(({ speaker, text }) => `<${speaker}>${quote(text)}</${speaker}>\n`);
  return `<turn number="${number}"${dateAttribute(messages[0]?.at)}>\n${lines.join('')}</turn>`;
}

function dateAttribute(at: string | undefined): string {
  const day = /^\d{4}-\d\d-\d\d/.exec(at ?? '');
  return day ? ` date="${day[0]}"` : '';
}

/** The latest turn gets the most room, since it is what a "yes, do that" refers to. */
function renderBackground(turns: Turn[], budgetTokens: number): string[] {
  const shown: string[] = [];
  let left = budgetTokens;
  for (const turn of turns.slice(-BACKGROUND_TURNS).reverse()) {
    const said = toUtterances(turn.messages);
    const share = turn === turns[0] ? left : Math.max(left * 0.65, Math.min(left, MIN_TURN_TOKENS));
    const cutTo = (chars: number) => said.map(({ speaker, text }) => ({ speaker, text: withoutMiddle(text, chars) }));
    const text = renderToFit(share, (chars) => renderTurn(turn, cutTo(chars)));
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

/** Searches for each group of turns separately, so that one long subject cannot crowd out the others' notes. */
function relatedNotes({ turns, background, related }: DistilRequest): KnownNote[] {
  const size = Math.ceil(turns.length / RELATED_QUERIES);
  const rankings: KnownNote[][] = [];
  for (let at = 0; at < turns.length; at += size)
    rankings.push(related(textOf(turns.slice(at, at + size)), RELATED_NOTES));
  // A turn such as "make it five instead" names its subject only in the turn before.
  if (background.length > 0) rankings.push(related(textOf(background.slice(-1)), 2));

  const byRank = rankings.flatMap((notes) => [...notes.entries()]).sort(([a], [b]) => a - b);
  return [...new Map(byRank.map(([, note]) => [note.name, note])).values()].slice(0, RELATED_NOTES);
}

/** Notes are shown whole where they can be, since an update rewrites the whole body. No note takes over half the room. */
function renderNotes(notes: KnownNote[], budgetTokens: number): string[] {
  const shown: string[] = [];
  let left = budgetTokens;
  for (const { name, body, kind, author, date } of notes) {
    const carved = author === 'walker' ? '' : ' carved="true"';
    const opening = `<note name=${quote(JSON.stringify(name))} kind="${kind}"${dateAttribute(date)}${carved}>`;
    const text = renderToFit(Math.min(left, budgetTokens / 2), (chars) => {
      return `${opening}${quote(body.length <= chars ? body : `${body.slice(0, chars)} ${CUT}`)}</note>`;
    });
    if (text === undefined) continue;
    shown.push(text);
    left -= tokenCeiling(text) + 1;
  }
  return shown;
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
