import { filesWritten, textOf, type ParsedTurn } from '../reading/exchange';
import { has, opens } from '../reading/phrases';
import type { Sentence } from '../reading/prose';
import { coverage, gist, isConcrete } from '../reading/vocabulary';
import { asSentence, asserts, standsAlone, unquoted, withoutOpeners } from '../reading/wording';
import type { WorkSummary } from './finding';

const MOST_POINTS = 4;
const LONGEST_POINT_CHARS = 200;
const LONGEST_DESIGN_CHARS = 480;
const FEWEST_POINT_TERMS = 5;

const CODE = /`([^`]+)`/;
const NOT_PRODUCT_CODE =
  /\.(?:md|txt|rst|css|scss)$|(?:^|[/\\])(?:tests?|spec|__tests__)[/\\]|[._](?:test|spec)\.\w+$/i;
const ASKS_FOR_CHORE = has('lint\\w*, typos?, type (?:errors?|issues?), renam\\w+, format\\w*, clean ?up, tidy');
const TELLS_OF_WORK =
  /^(?:i(?:'ve| have)? )?(?:successfully )?(?=(?:added|implemented|built|introduced|replaced|migrated|switched|simplified|updated|changed|reworked) )/i;
/** Headings over praise, lists of files, test counts, advice and the way things were. */
const ASIDE =
  has(`benefits?, advantages?, files?, tests?, testing, coverage, results?, next, try, before, previous(?:ly)?,
  old, removed, examples?, verif\\w+, quality, documentation, improve\\w+, why, optional`);
export const EXPLAINS_DESIGN = has('how (?:\\w+ ){1,3}works, design, behaviou?r, new features?');
/** A bullet's own heading, before a whole sentence. */
const TITLE = /^[A-Z][\w -]{2,40}(?::| [-—–]) (?=(?:The|Each|Every|An?) )/;
const ABOUT_THE_WORK =
  has(`tests?, lint\\w*, coverage, pass(?:es|ing)?, successfully, complete, ready, cleaner, clean, better,
  easier, simpler, maintainab\\w+, robust, proper(?:ly)?, correctly, consisten\\w+, compatibility, should, will, were, was,
  the (?:changes?|fix|implementation|code), lines? \\d+, ^all`);
const LOGS_A_CHANGE = opens('\\w+[^e]ed, \\w+ing, made, kept, built, wrote, set up, no');
const STATES_BEHAVIOUR =
  has(`now \\w+s, (?:is|are) (?:now |only |never |always )?(?:\\w+ed|kept|sent|written|read|built),
  uses, returns, reads, writes, stores, keeps, runs, takes, opens, retries, falls back, defaults to, expires?, shows,
  sends, accepts, rejects, skips, supports?, instead of, rather than, when, per`);

/** How work that the person asked for behaves, in a few sentences of the assistant's closing summary. */
export function designIn({ said, replies, steps }: ParsedTurn): WorkSummary | undefined {
  const summary = replies.at(-1) ?? [];
  if (steps.at(-1)?.role !== 'assistant' || ASKS_FOR_CHORE.test(textOf(said))) return undefined;
  if (filesWritten(steps).every((path) => NOT_PRODUCT_CODE.test(path))) return undefined;
  const lead = summary
    .slice(0, 6)
    .map(leadIn)
    .find((text) => text !== undefined);
  const parts = lead === undefined ? [] : [lead];
  let points = 0;
  for (const point of pointsIn(summary)) {
    const sofar = parts.join(' ');
    if (points >= MOST_POINTS || sofar.length + point.length > LONGEST_DESIGN_CHARS) break;
    if (coverage(point, sofar) > 0.7) continue;
    parts.push(point);
    points += 1;
  }
  // That something was done is in the version history. Only how it works is worth a note.
  if (points === 0 || (parts.length === 1 && !/ (?:instead of|rather than) /.test(parts[0] ?? ''))) return undefined;
  return {
    form: 'design',
    body: parts.join(' '),
    title: lead?.replace(/^\w+ /, '') ?? CODE.exec(parts.join(' '))?.[1],
    turns: [],
  };
}

/** "I've added X" as "Added X." */
function leadIn({ text, item }: Sentence): string | undefined {
  const sentence = withoutOpeners(text);
  const lead = sentence.replace(TELLS_OF_WORK, '');
  const usable = item === undefined && TELLS_OF_WORK.test(sentence) && isPlain(lead.replace(/:$/, ''));
  return usable && gist(lead).size >= 4 && !/\btests?\b/i.test(lead) ? asSentence(lead) : undefined;
}

function pointsIn(summary: Sentence[]): string[] {
  const points: string[] = [];
  let heading: Sentence | undefined;
  for (const sentence of summary) {
    if (sentence.text.endsWith(':') && sentence.item === undefined) heading = sentence;
    const under = (title: RegExp) =>
      heading !== undefined && sentence.paragraph <= heading.paragraph + 1 && title.test(heading.text);
    const text = withoutOpeners(sentence.text).replace(TITLE, '');
    if (!isPlain(text) || gist(text).size < FEWEST_POINT_TERMS || LOGS_A_CHANGE.test(text)) continue;
    const own = unquoted(text);
    if (!/[a-z]{2}/.test(own)) continue;
    const exact = isConcrete(text) || /\b(?:now|only|never|instead|rather)\b/.test(own);
    const underLead =
      sentence.item !== undefined && heading === undefined && isConcrete(text) && !/^\S+(?::| [-—–]) /.test(text);
    const describes = under(EXPLAINS_DESIGN) || (!under(ASIDE) && (underLead || STATES_BEHAVIOUR.test(own)));
    if (exact && describes && !ABOUT_THE_WORK.test(own)) points.push(asSentence(text));
  }
  return points;
}

const isPlain = (sentence: string) => asserts(sentence, LONGEST_POINT_CHARS) && standsAlone(sentence);
