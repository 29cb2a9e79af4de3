import { countShared } from '../../../notes/same-subject';
import { filesWritten, textOf, type ParsedTurn } from '../reading/exchange';
import type { Sentence } from '../reading/prose';
import { asks } from '../reading/stance';
import { coverage, gist } from '../reading/vocabulary';
import { claimOf } from '../reading/claim';
import { HEDGED, isQuestion, ruleFor, TEMPORARY } from '../reading/wording';
import type { NoteCandidate } from './finding';
import { CHANGES_A_RULE, recapIn, restatementIn, summaryIn } from './restatement';
import { IMPERATIVE } from './rule-forms';
import { isOnlyTalk, isTweak, rulingsIn, steers, TAKEN_IN } from './steering';
import { mainIdentifier, recurringWords } from './titles';

/** A run of turns in which the person steers the assistant on one matter. */
export interface Discussion {
  exchanges: ParsedTurn[];
  /** What stands so far, oldest first. */
  points: Point[];
  /** The body of the settlement that was last found. */
  filed?: string;
  /** The person's own rules that were found along the way, and that no settlement has taken in. */
  rules: NoteCandidate[];
}

interface Point {
  text: string;
  turn: number;
  by: 'person' | 'assistant';
  recap?: boolean;
}

/** No more than a live walk sees, so that it ends in the same notes as an ingest. */
const LONGEST_DISCUSSION_TURNS = 30;
const LONGEST_BODY_CHARS = 1300;
const SAME_POINT = 0.4;

/** The discussion that an exchange belongs to: the one under way, or a new one. */
export function discussionOf(exchange: ParsedTurn, current: Discussion | undefined): Discussion {
  if (!current || !continues(exchange, current)) return { exchanges: [exchange], points: [], rules: [] };
  current.exchanges.push(exchange);
  return current;
}

function continues(exchange: ParsedTurn, { exchanges }: Discussion): boolean {
  const last = exchanges.at(-1);
  if (!last || exchanges.length >= LONGEST_DISCUSSION_TURNS) return false;
  // Once the assistant has done the work, only an objection is still about the same matter.
  if (filesWritten(last.steps).length > 0) return exchange.stance === 'correction' || exchange.stance === 'withdrawal';
  if (exchange.stance !== 'request') return true;
  return sharesTerms(textOf(exchange.said), last.replies.flat(), 2);
}

/** Stops reading as soon as it knows, because replies are long. */
function sharesTerms(text: string, sentences: Sentence[], wanted: number): boolean {
  const own = gist(text);
  const shared = new Set<string>();
  return (
    own.size >= wanted &&
    sentences.some((sentence) => {
      for (const term of gist(sentence.text)) if (own.has(term)) shared.add(term);
      return shared.size >= wanted;
    })
  );
}

/** Moves a discussion on by its latest exchange. Returns what now stands, if that has changed. */
export function settle(
  discussion: Discussion,
  exchange: ParsedTurn,
  rules: NoteCandidate[],
): NoteCandidate | undefined {
  discussion.rules.push(...rules);
  discussion.points = nextPoints(discussion, exchange, rules);
  const stated = discussion.points.map((point) => point.text).join(' ');
  const owner = stated === '' ? undefined : mainIdentifier(discussion.exchanges, stated);
  const body = owner && !stated.includes(owner) ? ruleFor(owner, stated) : stated;
  if (stated === '' ? discussion.filed === undefined : discussion.filed?.endsWith(stated)) return undefined;

  const takenIn = discussion.rules.filter((rule) => takesIn(discussion.points, rule));
  const replaces = [discussion.filed, ...takenIn.map((rule) => rule.body)].filter((passage) => passage !== undefined);
  discussion.rules = discussion.rules.filter((rule) => !takenIn.includes(rule));
  discussion.filed = body === '' ? undefined : body;
  const { exchanges } = discussion;
  const talk = [exchanges[0]?.said ?? [], exchange.said, exchange.replies.flat()].map(textOf).join(' ');
  return {
    form: 'settlement',
    kind: 'decision',
    body,
    title: owner ?? recurringWords(exchanges, stated),
    turns: exchanges.map(({ number }) => number),
    files: filesWritten(exchange.steps),
    amends: CHANGES_A_RULE.test(talk),
    replaces,
  };
}

/** Whether the points restate a rule. A recap sums up the requirements that it touches on, in whatever words. */
function takesIn(points: Point[], { body, kind }: NoteCandidate): boolean {
  const stated = points.map((point) => point.text).join(' ');
  if (coverage(claimOf(body), stated) >= TAKEN_IN) return true;
  const recap = gist(points.find((point) => point.recap)?.text ?? '');
  const shared = [...gist(body)].filter((term) => recap.has(term));
  return (
    (kind === 'constraint' || (kind === 'fact' && shared.length >= 3)) &&
    !IMPERATIVE.test(body) &&
    (shared.length >= 2 || shared.some((term) => /^\d/.test(term)))
  );
}

function nextPoints(discussion: Discussion, exchange: ParsedTurn, rules: NoteCandidate[]): Point[] {
  const turn = exchange.number;
  const said = textOf(exchange.said);
  const heard = () => new Set(discussion.exchanges.flatMap((each) => [...gist(textOf(each.said))]));
  const recap = exchange.replies.map(recapIn).findLast((text) => text !== undefined);
  const informs = exchange.said.some(({ text }) => !isQuestion(text));
  const echoed = recap === undefined ? 0 : countShared(gist(recap), heard());
  if (recap && (exchange.stance === 'request' ? informs && echoed >= 3 : echoed >= 1)) {
    return [{ text: recap, turn, by: 'assistant', recap: true }];
  }
  let points = withoutRejected(discussion, exchange);
  const endorsed = endorsedIn(discussion, exchange);
  if (endorsed !== undefined) return [{ text: endorsed, turn, by: 'assistant' }];
  if (!steers(exchange) || TEMPORARY.test(said) || isTweak(exchange)) return points;
  const summary = isOnlyTalk(discussion.exchanges) ? summaryIn(exchange.replies.at(-1) ?? [], heard) : undefined;
  const restated = summary ?? restatementIn(exchange.replies, said);
  // The person's own rule needs no second note for the assistant's echo of it.
  const echo = restated !== undefined && rules.some((rule) => coverage(restated, rule.body) >= TAKEN_IN);
  const added: Point[] =
    restated !== undefined && !echo
      ? [{ text: restated, turn, by: 'assistant' }]
      : rulingsIn(exchange, rules, discussion.exchanges).map((text) => ({ text, turn, by: 'person' }));
  for (const point of added) {
    if (points.some(({ text }) => coverage(point.text, text) > 0.9)) continue;
    points = [...points.filter(({ text }) => coverage(text, point.text) < SAME_POINT), point];
  }
  while (points.length > 1 && points.reduce((chars, { text }) => chars + text.length, 0) > LONGEST_BODY_CHARS) {
    points = points.slice(1);
  }
  return points;
}

/** What the assistant made of a correction, when nothing stands yet and the person says that it is right. */
function endorsedIn({ exchanges, points, rules }: Discussion, { stance }: ParsedTurn): string | undefined {
  const previous = exchanges.at(-2);
  if (stance !== 'assent' || !previous || exchanges.length < 3 || points.length + rules.length > 0) return undefined;
  return steersFirmly(previous) ? restatementIn(previous.replies.slice(-1), textOf(previous.said), true) : undefined;
}

function steersFirmly({ said, replies }: ParsedTurn): boolean {
  return !asks(replies.at(-1) ?? []) && said.every(({ text }) => !isQuestion(text) && !HEDGED.test(text));
}

/** Drops what the assistant said last if the person now throws it out. A "no" to a question is only an answer. */
function withoutRejected({ points, exchanges }: Discussion, { stance, said }: ParsedTurn): Point[] {
  const previous = exchanges.at(-2);
  const refuses = stance === 'correction' && /^(?:no|nope|wrong|that's (?:not|wrong))\b/i.test(said[0]?.text ?? '');
  const rejects = stance === 'withdrawal' || (refuses && !asks(previous?.replies.at(-1) ?? []));
  if (!rejects) return points;
  return points.filter(({ turn, by }) => turn !== previous?.number || (by === 'person' && stance !== 'withdrawal'));
}
