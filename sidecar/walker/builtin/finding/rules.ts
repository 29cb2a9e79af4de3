import { terms } from '../../../text/words';
import type { Exchange } from '../reading/exchange';
import { announcesRules } from '../reading/own-words';
import { has, opens } from '../reading/phrases';
import type { Sentence } from '../reading/prose';
import { hasProperName, isConcrete, isTechnical } from '../reading/vocabulary';
import { asSentence, HEDGED, isQuestion, standsAlone, TEMPORARY, unquoted, withoutOpeners } from '../reading/wording';
import { coordinated } from './coordination';
import type { Finding } from './finding';
import { unframed } from './framing';
import { kindOf } from './rule-forms';

const MOST_RULES_PER_TURN = 40;
const LONGEST_RULE_CHARS = 400;
const FEWEST_TERMS = 2;
/** "Never for pallets" and "never skip silently" follow on from something, and say nothing without it. */
const ELLIPTICAL = /^(?:always|never) (?:(?:for|on|in|with|to|at|per) \S+(?: \S+)?|\w+ \w+ly\.?)$/i;

const POLITE_REQUEST = /\b(?:can|could|would|will) you (?:please )?/i;
const FOR_GOOD = has('always, never, from now on, going forward, in (?:the )?future, whenever, every time');
const REPORTED = has(`says, said, told (?:me|us), claims?, suggested, recommends?, according to, used to, they want`);
const SMALL_TALK = has(
  `feel free, reach out, hesitate, good work, any questions, keep (?:that|this|these) in mind, welcome`,
);
/** Talk about there being a rule, as in "let me give you a few coding guidelines". */
const ABOUT_RULES =
  has(`(?:specific|certain|consistent|some|few|new|your|our|more|other|best|key|these|a)(?: \\w+){0,2} (?:conventions?|standards|guidelines?|practices?|instructions?|tips|things|style(?! guide)),
  a (?:specific|certain|particular), something, a bit`);
const QUALIFIES =
  opens(`except, unless, (?:the )?(?:only |one )?exceptions?, (?:but )?only (?:if|when|for|in), otherwise,
  but (?:not|never|keep), (?:this|that) (?:also )?(?:applies|includes|excludes|goes for)`);
const GIVES_REASON = opens(
  `because, (?:it|they)(?:'s|'re| is| are)? (?:breaks?|broke|gets?|generated|overwritten|caused?)`,
);
const NAMES_EXCEPTION =
  /^(?:(?:the |one |an )?(?:only )?exception(?: to [^:,]{3,60})?(?::| is(?: that)?|,)|except(?: that)?) /i;
const PRAISE_THEN_BUT = /^[^,]{0,40}\b(?:fine|good|great|ok|okay|nice|works), (?:but|however),? /i;
/** Doubt inside "even if…" makes a rule stronger, and is no hedge. */
const CONCESSION = /\beven (?:if|when|though) [^,]*/i;
const SECOND_PRACTICE = /^((?:i|we) ).{5,120} and (?=(?:use|host|deploy|target) )/i;
const ASIDE = / [-—–]+ |[—;] ?|: /;

/** The rules, choices, preferences and facts that the person states in so many words. */
export function findRules({ said, number }: Exchange): Finding[] {
  const found: Finding[] = [];
  let listed = false;
  let last: Finding | undefined;
  for (const sentence of said) {
    if (found.length >= MOST_RULES_PER_TURN) break;
    if (last && continues(sentence.text) && last.body.length < LONGEST_RULE_CHARS) {
      last.body = `${last.body} ${asSentence(sentence.text)}`;
      continue;
    }
    listed = announcesRules(sentence.text) || (listed && sentence.item !== undefined);
    const rule =
      exceptionIn(sentence) ??
      ruleAfterTurn(sentence.text) ??
      ruleIn(sentence.text, listed) ??
      ruleAfterAside(sentence.text);
    const rules = rule ? coordinated(rule.body).map((body) => ({ ...rule, body, turns: [number] })) : [];
    found.push(...rules);
    last = rules.at(-1);
  }
  return found;
}

type Rule = Omit<Finding, 'turns'>;

function continues(text: string): boolean {
  return !isQuestion(text) && (QUALIFIES.test(text) || GIVES_REASON.test(text));
}

function exceptionIn({ text }: Sentence): Rule | undefined {
  const body = withoutOpeners(text);
  if (!NAMES_EXCEPTION.test(body) || isQuestion(body) || !isTechnical(body)) return undefined;
  return { form: 'exception', kind: 'constraint', body: asSentence(body) };
}

function ruleIn(sentence: string, listed: boolean): Rule | undefined {
  const asked = isQuestion(withoutOpeners(sentence));
  if (sentence.endsWith(':') || (asked && !(POLITE_REQUEST.test(sentence) && FOR_GOOD.test(sentence))))
    return undefined;
  if (REPORTED.test(unquoted(sentence).split(/ because | since /)[0] ?? '')) return undefined;
  const statement = unframed(sentence);
  const { text, written } = statement;
  if (written.length > LONGEST_RULE_CHARS || terms(written).length < FEWEST_TERMS || !standsAlone(written))
    return undefined;
  const claim = text.replace(CONCESSION, '').split(/ because | since | [-—–] /)[0] ?? text;
  if ([HEDGED, TEMPORARY, SMALL_TALK, ELLIPTICAL].some((pattern) => pattern.test(claim))) return undefined;
  if (ABOUT_RULES.test(claim) && !isConcrete(written) && !hasProperName(written)) return undefined;
  const kind = kindOf({ ...statement, standing: statement.standing || listed });
  return kind && { form: 'rule', kind, body: asSentence(asDecided(written)) };
}

/** In "looks fine, but X must not…", the praise is no part of the rule. */
function ruleAfterTurn(sentence: string): Rule | undefined {
  const praise = PRAISE_THEN_BUT.exec(sentence)?.[0];
  return praise === undefined ? undefined : ruleIn(sentence.slice(praise.length), false);
}

/** A rule that follows a remark in the same sentence: "that broke the build - never edit dist by hand". */
function ruleAfterAside(sentence: string): Rule | undefined {
  const aside =
    ASIDE.exec(unquoted(sentence)) ??
    /, (?:but|and|so) (?=always|never|from now on|we use)|(?<=^we\b[^,]{5,40}), (?=don't|never)/i.exec(sentence);
  if (!aside)
    return SECOND_PRACTICE.test(sentence) ? ruleIn(sentence.replace(SECOND_PRACTICE, '$1'), false) : undefined;
  const remark = sentence.slice(0, aside.index);
  if ([REPORTED, TEMPORARY, HEDGED].some((pattern) => pattern.test(remark))) return undefined;
  return ruleIn(sentence.slice(aside.index + aside[0].length), false);
}

/** "Let's go with X" reads as an invitation, though by now it is a decision. */
function asDecided(text: string): string {
  return text
    .replace(/\blet's (?:also |just )?(?:go with|use) |^going with /i, 'use ')
    .replace(/^let's (?:also |just )?(\w+)/i, (_, verb: string) => `Decided to ${verb.toLowerCase()}`);
}
