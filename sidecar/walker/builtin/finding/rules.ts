import { win32 } from 'node:path';
import { terms } from '../../../text/words';
import { filesWritten, type ParsedTurn } from '../reading/exchange';
import { announcesRules } from '../reading/own-words';
import { has, opens } from '../reading/phrases';
import type { Sentence } from '../reading/prose';
import { hasProperName, isConcrete, isTechnical } from '../reading/vocabulary';
import { asSentence, HEDGED, isQuestion, standsAlone, TEMPORARY, unquoted, withoutOpeners } from '../reading/wording';
import { coordinated } from './coordination';
import type { NoteCandidate } from './finding';
import { unframed } from './framing';
import { laterClauses, qualityIn, withSubject } from './in-passing';
import { kindOf } from './rule-forms';
import { PRAISE_THEN_BUT, settingOf, type SentenceContext } from './setting';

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
  a (?:specific|certain|particular), meetings?, something, a bit`);
const QUALIFIES =
  opens(`except, unless, (?:the )?(?:only |one )?exceptions?, (?:but )?only (?:if|when|for|in), otherwise,
  but (?:not|never|keep), (?:this|that) (?:also )?(?:applies|includes|excludes|goes for)`);
const GIVES_REASON = opens(
  `because, (?:it|they)(?:'s|'re| is| are)? (?:breaks?|broke|gets?|generated|overwritten|caused?)`,
);
const NAMES_EXCEPTION =
  /^(?:(?:the |one |an )?(?:only )?exception(?: to [^:,]{3,60})?(?::| is(?: that)?|,)|except(?: that)?) /i;
/** Doubt inside "even if…" makes a rule stronger, and is no hedge. */
const CONCESSION = /\beven (?:if|when|though) [^,]*/i;
const BEFORE_A_REMINDER = /^[^"`]{3,200}, (?:and|but) (?=(?:keep|bear) in mind|remember that|note that)/i;
const MAKE_BELIEVE = has('pretend, role-?play, hypothetical(?:ly)?, imagine (?:that|we|you)');
/** "The worker doesn't poll" is half a correction, which "it is woken by…" completes. */
const DENIAL = /^(?:\S+ ){1,5}(?:doesn't|does not|isn't|is not|don't|aren't) [^,.;]{3,60}\.$/i;

/** The rules, choices, preferences and facts that the person states in so many words. Pauses after each sentence. */
export function* findRules(exchange: ParsedTurn): Generator<undefined, NoteCandidate[]> {
  const { said, number } = exchange;
  const setting = settingOf(exchange);
  const found: NoteCandidate[] = [];
  let last: NoteCandidate | undefined;
  for (const [index, sentence] of said.entries()) {
    if (found.length >= MOST_RULES_PER_TURN || MAKE_BELIEVE.test(sentence.text)) break;
    yield;
    if (last && continues(sentence.text) && last.body.length < LONGEST_RULE_CHARS) {
      last.body = `${last.body} ${asSentence(sentence.text)}`;
      continue;
    }
    setting.listed = announcesRules(sentence.text) || (setting.listed && sentence.item !== undefined);
    const before = withoutOpeners(said[index - 1]?.text ?? '');
    const completes = last === undefined && DENIAL.test(before) && /^(?:it|they)\b/i.test(sentence.text);
    const text = completes ? `${before} ${sentence.text}` : withSubject(sentence.text, before);
    const rule = exceptionIn(sentence) ?? ruleAnywhereIn(text, before, setting);
    const rules = rule ? coordinated(placed(rule, exchange)).map((body) => ({ ...rule, body, turns: [number] })) : [];
    found.push(...rules);
    last = rules.at(-1);
  }
  return found;
}

type Rule = Omit<NoteCandidate, 'turns'>;

/** A decision that names nothing is given the one file in which it was carried out. */
function placed({ kind, body }: Rule, { steps }: ParsedTurn): string {
  if (kind !== 'decision' || isConcrete(body) || hasProperName(body)) return body;
  const [path, ...others] = filesWritten(steps);
  return path === undefined || others.length > 0 ? body : `${body.slice(0, -1)} (in \`${win32.basename(path)}\`).`;
}

function continues(text: string): boolean {
  return !isQuestion(text) && (QUALIFIES.test(text) || GIVES_REASON.test(text));
}

function exceptionIn({ text }: Sentence): Rule | undefined {
  const body = withoutOpeners(text);
  if (!NAMES_EXCEPTION.test(body) || isQuestion(body) || !isTechnical(body)) return undefined;
  return { form: 'exception', kind: 'constraint', body: asSentence(body) };
}

/** The rule that a sentence is, or else one that it holds: "that broke the build - never edit dist by hand". */
function ruleAnywhereIn(sentence: string, before: string, setting: SentenceContext): Rule | undefined {
  const whole = ruleIn(sentence.replace(PRAISE_THEN_BUT, '').replace(BEFORE_A_REMINDER, ''), setting);
  if (whole) return whole;
  const quality = qualityIn(sentence, before);
  if (quality && !TEMPORARY.test(sentence) && !REPORTED.test(sentence))
    return { form: 'rule', kind: 'constraint', body: asSentence(quality) };
  for (const { lead, clause } of laterClauses(sentence)) {
    if ([REPORTED, TEMPORARY, HEDGED].some((pattern) => pattern.test(lead))) break;
    const rule = ruleIn(clause, { ...setting, listed: false });
    if (rule) return rule;
  }
  return undefined;
}

function ruleIn(sentence: string, setting: SentenceContext): Rule | undefined {
  const asked = isQuestion(withoutOpeners(sentence));
  if (sentence.endsWith(':') || (asked && !(POLITE_REQUEST.test(sentence) && FOR_GOOD.test(sentence))))
    return undefined;
  const statement = unframed(sentence, setting);
  const { text, written } = statement;
  const kind = kindOf(statement);
  if (!kind || REPORTED.test(unquoted(sentence).split(/ because | since /)[0] ?? '')) return undefined;
  if (written.length > LONGEST_RULE_CHARS || terms(written).length < FEWEST_TERMS || !standsAlone(written))
    return undefined;
  const claim = text.replace(CONCESSION, '').split(/ because | since | [-—–] /)[0] ?? text;
  if ([HEDGED, TEMPORARY, SMALL_TALK, ELLIPTICAL].some((pattern) => pattern.test(claim))) return undefined;
  if (ABOUT_RULES.test(claim) && !isConcrete(written) && !hasProperName(written)) return undefined;
  return { form: 'rule', kind, body: asSentence(asDecided(written)) };
}

/** "Let's go with X" reads as an invitation, though by now it is a decision. */
function asDecided(text: string): string {
  return text
    .replace(/\blet's (?:also |just )?(?:go with|use) |^going with /i, 'use ')
    .replace(/^(?:switch|go) (?:over )?(?:to|with) (?!.* (?:from|to) )/i, 'use ')
    .replace(
      /^i (?:host|deploy) (on|to|with) /i,
      (_, word: string) => `The project is ${word === 'on' ? 'hosted' : 'deployed'} ${word} `,
    )
    .replace(/^let's (?:also |just )?(?=keep )/i, '')
    .replace(/^let's (?:also |just )?stick (?:to|with) /i, 'Stay with ')
    .replace(/^let's (?:also |just )?(\w+)/i, (_, verb: string) => `Decided to ${verb.toLowerCase()}`);
}
