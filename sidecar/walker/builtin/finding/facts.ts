import { categoryOf } from '../../../text/known-tools';
import { words } from '../../../text/words';
import { anyOf, has, opens } from '../reading/phrases';
import { gist, hasProperName, isConcrete, isIdentifier, isTechnical } from '../reading/vocabulary';
import { NARRATION } from '../reading/wording';
import type { Statement } from './framing';

const FEWEST_TERMS = 5;

/** Words that make a description a complaint. */
export const TROUBLE =
  has(`fail(?:s|ed|ing|ures?)?, broken?, breaks, crash(?:es|ed|ing)?, wrong, flaky, stuck, hangs?, weird,
  annoying, (?:doesn't|isn't|not) work(?:ing)?, keeps? \\w+ing, again, currently, somehow, for some reason, but, too \\w+`);
const PLATITUDE = has('(?:is|are) (?:crucial|important|key|essential|vital)');
/** Words that tie a description to this moment or this task. */
const PASSING =
  has(`still, already, just, suddenly, sometimes, twice, (?:is|are) \\w+ing(?! (?:in|on) (?:production|prod)), have a look, try it, attached,
  (?:output|logs?|screenshots?|errors?|results?|diff|trace|pr|run|bug|issue|problem|fix|repro) (?:is|are) (?:at|in|on|here),
  (?<=,\\s)\\w+ (?:it|them), below, above, down, empty, blank, missing, skipped, red, green, slow, out of date, undefined, null, nan, /tmp/\\S*, \\w+day(?<!every .{6,20})`);

/** A subject of a few words that names a thing, and not a speaker or an occasion. */
const THING = `^(?:in (?:this|our) \\w+,? )?(?!${anyOf(`i, you, he, she, we, it, there, here, when, if, after, what, why, how, my,
  nothing, something, everything, let`)}\\b)(?:(?!(?:that|which|why|how|if|when|where|to|and|[-—–]) )\\S+ ){1,6}?(?:(?:now|only|also|all|always|never) )*`;
const said = (predicates: string) => new RegExp(`${THING}${anyOf(predicates)}(?![\\w-])`, 'i');

/** How a thing is set up, as against how it behaved just now. */
const ARRANGED =
  said(`lives? (?:in|at|under|on), (?:runs?|listens?) (?:on|at|behind|every|nightly), (?:sits?|is|are) behind, belongs? (?:in|to),
  (?:is|are|gets?) (?:(?:now|only|all|always|never) )?${anyOf(`hosted, deployed, stored, kept, generated, pinned, capped, (?:rate[- ])?limited,
  owned, managed, served, configured, defined, handled, written, built, published, released, maintained, implemented,
  provisioned, encrypted, hashed, signed, versioned, backed, cut, triggered, scheduled, numbered, keyed, sharded,
  partitioned, cached, tracked, located, retained, rotated, taken, mounted, exposed, measured, represented, formatted, encoded, authenticated, based`)}
  (?:at|on|in|to|by|from|with|as|under|through|via|per|every|for|behind|using|\\w+ly),
  (?:is|are) (?:now )?(?:deprecated|frozen|read-only|append-only|immutable|the (?:single )?source of truth|responsible for),
  (?:was|were|has been|have been|has|got) (?:moved|split|extracted|migrated|renamed)(?: out| off)? (?:in)?to`);
/** These describe a fault as readily as a design, so they count only where nothing is said to be wrong. */
const RELATED = said(`(?:talks?|connects?|deploys?|go(?:es)?|defaults?|syncs?|publish(?:es)?|ships?) (?:to|through|via),
  comes? from, (?:depends?|rel(?:y|ies)) on, lasts? \\d+, looks? like \\S+[/_-]\\S+, reads? from, uses, requires?, supports, targets, owns, maintains, shares?, means(?<=X means), allows,
  accepts, expects, assumes, handles, holds, expires? (?:after|in), has (?:only|at most|a (?:hard )?(?:limit|cap|quota)),
  (?:is|are) (?:reachable|available) (?:at|from|through|via|over)`);
const PASSIVE =
  said(`(?:is|are) (?:(?:now|only|all) )?(?!${anyOf(`duplicated, ignored, dropped, truncated, blocked, rejected,
  skipped, called, caused, hidden, covered, \\w+ed (?:by|with) (?:an?|the), mis\\w+, un\\w+`)})(?:\\w+ed|sent|done|run|read)
  (?:by|through|via|with|per|within|every|after|using)`);
const EQUATES = /^`?([\w.]+)`? is (?:always )?(?:the same as|an alias (?:of|for)) `?([\w.]*\w)/;
/** Any verb that ties a thing straight to what follows: "is", "stays in", "are reported to". */
const LINKS =
  said(`(?:(?:is|are)(?: \\w+ed)?|\\w+[^s ]s|\\w+(?<=s \\w+)) (?:in|at|under|on|to|from|with|over|through|via)(?: the| an?)?,
  is, are`);
const LINKED_WORDS = 2;
/** What was seen to happen on one occasion. */
const OBSERVES =
  has(`returns?, shows?, prints?, throws?, raises?, gives?, says, takes, gets?, looks(?! like \\S+[/_-]), seems, thinks, wants,
  (?:go(?:es)?|jumps?|climbs?|drops?) (?:up )?to \\d\\S*, \\w+n't, (?:is|are|does|do) not, no longer, un\\w+ed, done, ready, fine, ok(?:ay)?,
  good, great, better, worse, meeting, lunch, call with, has \\w+ed, have \\w+ed, was, were`);
const RESTRICTS = /^only (?:the )?(?:\w+ ){1,2}(?:can|may) \w+ \w/i;
const SETTING =
  anyOf(`database, version, timeout, limit, port, branch, region, budget, length, size, timezone, bucket, url, ttl,
  threshold, period, window, cap, manager, framework, runner, sla, host, domain, provider, stack, source of truth, entry ?point,
  format, encoding, namespace, cluster, registry, quota, interval, prefix, licen[cs]e, default \\w+, (?:primary|partition|cache) key`);
const IS = `(?:is|are|will be|should be) (?:now |called |named )?(?!not|a |an |too|\\w+ing\\b|\\w+ed\\b)\\S`;
const HAS_VALUE = new RegExp(`^(?:\\S+ ){0,4}${SETTING}(?: (?:for|of|on)(?: \\S+){1,4})? ${IS}`, 'i');
/** "Order ids are UUIDs", "our CI is Buildkite", "amounts are cents, not euros". */
const IS_OF_A_KIND = [
  /^(?!The |My )(?:[\w-]+ ){0,2}\w+s are (?:all |always )?(?:in )?(?:[A-Z]{2}|(?:integer|string|unique|case-)\w*)/,
  /^(?:The|Our) (?:back-?end|front-?end|api|server|client|app|site|cli) is an? [A-Z]/,
  /^[Oo]ur (?:[\w-]+ ){1,3}(?:is|are) (?:an? |on |in |at )?[A-Z\d]/,
  /^(?:[\w-]+ ){1,3}\w*s (?:are|come|go) [^,]{2,40}, (?:not|never) \w/,
];
/** How a thing works, set against how the assistant took it to work. */
const CONTRASTS = said(`(?:is|are|\\w+s) [^,]{3,80},\\snot \\w+,
  (?:doesn't|does not|isn't|is not|don't|aren't) [^,.;]{3,60}[,.;] (?:it|they)(?:'s|'re)?`);
/** What is always so, may be so, or follows from something else. */
const GENERALISES = has(`always, never, each, can be \\w+ed,
  (?:once|whenever) [^,]{3,60}(?:,| -) (?:\\w+ )?(?:needs? to|must|should)`);
const ABOUT_THE_TALK = has(
  'options?, proposal, plan, idea, approach, solution, answer, suggestion, documents?, phase, would',
);
const WINS = has('wins, takes? (?:precedence|priority), as (?:a|the) tie-?break(?:er)?');
const STATES = has(
  '(?!(?:this|its|as|always|thus|plus|less|us) )\\w+[^s\\W]s(?= \\S), is, are, has, have, can, cannot, must, need',
);
const NOT_A_SUBJECT = opens(
  'there, the (?:next|answer|new|old|same|other|first|second|last|failing|current|error|issue|problem|bug|file|line|function|variable|test(?= \\w+s\\b))',
);

/** Whether a statement says how the project is set up or how it works. */
export function statesFact({ text, written, told, reminded, corrects, troubled, busy, quiet }: Statement): boolean {
  if (reminded && !PLATITUDE.test(text)) return true;
  const exact = () => isConcrete(written) || hasProperName(written);
  const topical = () => exact() || isTechnical(written) || /(?:^| )\/[a-z]/.test(written);
  if (NARRATION.test(told ? text.replace(/\byour?\b|^my\b/gi, '') : text) || TROUBLE.test(text) || PASSING.test(text))
    return false;
  if (told && !PLATITUDE.test(text) && STATES.test(text) && (topical() || ARRANGED.test(text))) return true;
  if (NOT_A_SUBJECT.test(text)) return false;
  if (ARRANGED.test(text) || HAS_VALUE.test(text)) return topical() && !(troubled && / instead of /.test(text));
  if (troubled) return false;
  if ((corrects && explains(text, written)) || (WINS.test(text) && topical())) return true;
  if (EQUATES.exec(written)?.slice(1).every(isIdentifier)) return true;
  if (busy) return false;
  if (OBSERVES.test(text)) return false;
  if (RELATED.test(text) && topical()) return true;
  if (PASSIVE.test(text) && (exact() || /, not by /.test(text))) return true;
  if (quiet && linksToName(text, written)) return true;
  return RESTRICTS.test(text) || IS_OF_A_KIND.some((form) => form.test(text));
}

/** Whether a thing is said to be, or be in, a named product or place. A bare number is as likely a symptom. */
function linksToName(text: string, written: string): boolean {
  const link = LINKS.exec(text)?.[0];
  if (link === undefined) return false;
  const rest = words(written.slice(link.length));
  const named = (word: string) => /^[A-Z]./.test(word) || isIdentifier(word) || categoryOf(word) !== undefined;
  if (/ (?:is|are)$/.test(link)) return named(rest[0] ?? '');
  return rest.slice(0, LINKED_WORDS).some((word) => named(word) || word.includes('-'));
}

/** Whether a sentence of an objection teaches how the system works. */
function explains(text: string, written: string): boolean {
  const named = isConcrete(written) || /(?:^| )\/[a-z]|\w-\w/.test(written);
  if (ABOUT_THE_TALK.test(text) || !(named || isTechnical(written) || hasProperName(written))) return false;
  return CONTRASTS.test(text) || (named && GENERALISES.test(text) && gist(written).size >= FEWEST_TERMS);
}
