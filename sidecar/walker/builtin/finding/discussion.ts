import { words } from '../../../text/words';
import { filesWritten, textOf, type Exchange } from '../reading/exchange';
import { asks } from '../reading/stance';
import { countShared, coverage, gist, isConcrete, isIdentifier } from '../reading/vocabulary';
import { asSentence, HEDGED, isQuestion, standsAlone, TEMPORARY, withoutOpeners } from '../reading/wording';
import type { Finding } from './finding';
import { CHANGES_A_RULE, NORMATIVE, recapIn, restatementIn } from './restatement';

/** A run of turns in which the person steers the assistant on one matter. */
export interface Discussion {
  exchanges: Exchange[];
  /** What stands so far, oldest first. */
  points: Point[];
  /** The body of the settlement that was last found. */
  filed?: string;
  /** The bodies of the person's own rules that were found along the way. */
  rules: string[];
}

interface Point {
  text: string;
  turn: number;
  by: 'person' | 'assistant';
}

/** No more than a live walk sees, so that it ends in the same notes as an ingest. */
const LONGEST_DISCUSSION_TURNS = 30;
const LONGEST_BODY_CHARS = 1300;
const SAME_POINT = 0.4;
const TAKEN_IN = 0.55;

/** The discussion that an exchange belongs to: the one under way, or a new one. */
export function discussionOf(exchange: Exchange, current: Discussion | undefined): Discussion {
  if (!current || !continues(exchange, current)) return { exchanges: [exchange], points: [], rules: [] };
  current.exchanges.push(exchange);
  return current;
}

function continues(exchange: Exchange, { exchanges }: Discussion): boolean {
  const last = exchanges.at(-1);
  if (!last || exchanges.length >= LONGEST_DISCUSSION_TURNS) return false;
  // Once the assistant has done the work, only an objection is still about the same matter.
  if (filesWritten(last.steps).length > 0) return exchange.stance === 'correction' || exchange.stance === 'withdrawal';
  if (exchange.stance !== 'request') return true;
  return countShared(gist(textOf(exchange.said)), gist(textOf(last.replies.flat()))) >= 2;
}

/** Moves a discussion on by its latest exchange. Returns what now stands, if that has changed. */
export function settle(discussion: Discussion, exchange: Exchange, rules: Finding[]): Finding | undefined {
  discussion.rules.push(...rules.map((rule) => rule.body));
  discussion.points = nextPoints(discussion, exchange, rules);
  const stated = discussion.points.map((point) => point.text).join(' ');
  const title = stated === '' ? undefined : mainIdentifier(discussion, stated);
  const body = title && !stated.includes(title) ? `${title}: ${stated}` : stated;
  if (stated === '' ? discussion.filed === undefined : discussion.filed?.endsWith(stated)) return undefined;

  const takenIn = discussion.rules.filter((rule) => coverage(rule, stated) >= TAKEN_IN);
  const replaces = discussion.filed === undefined ? takenIn : [discussion.filed, ...takenIn];
  discussion.rules = discussion.rules.filter((rule) => !takenIn.includes(rule));
  discussion.filed = body === '' ? undefined : body;
  const { exchanges } = discussion;
  const talk = [exchanges[0]?.said ?? [], exchange.said, exchange.replies.flat()].map(textOf).join(' ');
  return {
    form: 'settlement',
    kind: 'decision',
    body,
    title,
    turns: exchanges.map(({ number }) => number),
    files: filesWritten(exchange.steps),
    amends: CHANGES_A_RULE.test(talk),
    replaces,
  };
}

function nextPoints(discussion: Discussion, exchange: Exchange, rules: Finding[]): Point[] {
  const turn = exchange.number;
  const said = textOf(exchange.said);
  const heard = discussion.exchanges.map((each) => textOf(each.said)).join(' ');
  const recap = exchange.replies.map(recapIn).findLast((text) => text !== undefined);
  const informs = exchange.said.some(({ text }) => !isQuestion(text));
  if (recap && (informs || discussion.exchanges.length > 1) && countShared(gist(recap), gist(heard)) >= 3) {
    return [{ text: recap, turn, by: 'assistant' }];
  }
  let points = withoutRejected(discussion, exchange);
  if (!steers(exchange) || TEMPORARY.test(said)) return points;
  const restated = restatementIn(exchange.replies, said);
  // The person's own rule needs no second note for the assistant's echo of it.
  const echo = restated !== undefined && rules.some((rule) => coverage(restated, rule.body) >= TAKEN_IN);
  const added: Point[] =
    restated !== undefined && !echo
      ? [{ text: restated, turn, by: 'assistant' }]
      : rulingsIn(exchange, rules).map((text) => ({ text, turn, by: 'person' }));
  for (const point of added) {
    if (points.some(({ text }) => coverage(point.text, text) > 0.9)) continue;
    points = [...points.filter(({ text }) => coverage(text, point.text) < SAME_POINT), point];
  }
  while (points.length > 1 && points.reduce((chars, { text }) => chars + text.length, 0) > LONGEST_BODY_CHARS) {
    points = points.slice(1);
  }
  return points;
}

function steers({ stance, said }: Exchange): boolean {
  return stance !== 'request' && !said.every(({ text }) => isQuestion(text));
}

/** Drops what the assistant said last if the person now throws it out. A "no" to a question is only an answer. */
function withoutRejected({ points, exchanges }: Discussion, { stance, said }: Exchange): Point[] {
  const previous = exchanges.at(-2);
  const refuses = stance === 'correction' && /^(?:no|nope|wrong|that's (?:not|wrong))\b/i.test(said[0]?.text ?? '');
  const rejects = stance === 'withdrawal' || (refuses && !asks(previous?.replies.at(-1) ?? []));
  if (!rejects) return points;
  return points.filter(({ turn, by }) => turn !== previous?.number || (by === 'person' && stance !== 'withdrawal'));
}

/** The sentences of a correction or an answer that lay down exact behaviour, and are not rules in their own right. */
function rulingsIn({ said, stance }: Exchange, rules: Finding[]): string[] {
  if (stance !== 'correction' && stance !== 'answer') return [];
  return said
    .map(({ text }) => withoutOpeners(text))
    .filter((text) => NORMATIVE.test(text) && isConcrete(text) && gist(text).size >= 5 && standsAlone(text))
    .filter((text) => !isQuestion(text) && !HEDGED.test(text) && !/\b(?:i|i'\w+|you|your|was|were)\b/i.test(text))
    .filter((text) => !rules.some((rule) => coverage(rule.body, text) >= TAKEN_IN))
    .slice(0, 3)
    .map(asSentence);
}

/** The function or setting that the discussion is about, which is named when it opens. */
function mainIdentifier({ exchanges }: Discussion, stated: string): string | undefined {
  const opening = exchanges[0];
  if (!opening) return undefined;
  const named = (text: string) => [
    ...words(text).filter((word) => isIdentifier(word) && !/[./]/.test(word) && !/^[A-Z][a-z]/.test(word)),
    ...Array.from(text.matchAll(/\b([a-z]\w{3,40})\((?!s\))/g), (call) => call[1] ?? ''),
  ];
  const inReply = named(textOf(opening.replies[0]?.slice(0, 3) ?? []));
  const leading = named(stated.split(' ').slice(0, 3).join(' '));
  return named(textOf(opening.said))[0] ?? leading[0] ?? inReply[0];
}
