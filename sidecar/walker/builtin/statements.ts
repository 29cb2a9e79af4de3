/** Finds the lasting statements in one of the person's messages. */

import type { NoteKind } from '../../protocol/kinds';
import { terms } from '../../text/words';
import { DOUBTS, HEDGED, REPORTED, TEMPORARY } from './doubts';
import { startingWith } from './phrases';
import { asSentence, isQuestion, maskQuotations, withoutPleasantries, type OwnSentence } from './sentences';
import { FROM_NOW_ON, namesSomething, STATEMENT_FORMS, type StatementForm } from './statement-forms';
import { trustJudge } from './trust';

export interface StatedSentence {
  /** The name of the form that it was recognised by. */
  form: string;
  kind: NoteKind;
  body: string;
  narrow?: true;
}

/** A sentence, with the statement that it makes if it makes one. */
export interface Remark {
  text: string;
  statement?: StatedSentence;
}

/** A longer message is the brief for a task, whose "must" and "should" end with that task. */
const MAX_SHORT_MESSAGE_CHARS = 700;
/** A statement must fit a note's description, which is all that a briefing gives of it. */
export const MAX_STATEMENT_CHARS = 200;
const MIN_TERMS = 2;

const CLAUSE_JOINT = /, (?:and |but |so )?| (?:and|but|so|because) | [-—–] |[:;] /gi;
const HAS_OWN_SUBJECT = /^(?:i|we|you|let's)\b/i;
const CONDITION = /^(?:if|when(?:ever)?|unless|for|in|on|with|once|during|since|because)\b/i;
const LABEL = new RegExp(
  `^(?:${FROM_NOW_ON.source}|remember(?! to)|(?:keep|bear) in mind|for future reference|fyi|(?:as a )?reminder|(?:decision|decided|(?:\\w+ )?(?:rule|convention|policy))(?=:))(?: that|[:,])? (?:please )?`,
  'iu',
);
/** Opens a sentence that narrows or explains the one before it. */
const QUALIFIER =
  startingWith(`except, unless, (?:the )?(?:only |one )exception, (?:but )?only (?:if|when|for), because,
  but not, otherwise, \\S+ (?:from now on|instead)\\W*$`);
const RULE_LIST_HEADING =
  /^(?:(?:a few|some|our|my|here are \w+) )?(?:\w+ )?(?:rules|conventions) (?:for|in|of) (?:this|the|our) (?:repo|repository|project|codebase):$|^(?:our|house|project|team|ground) (?:\w+ )?(?:rules|conventions):$/i;

export const LISTED_RULE = {
  name: 'list of rules',
  example: 'A few conventions for this repo:\n- No barrel files.',
  kind: 'constraint',
  explicit: true,
} as const;

export function remarksIn(sentences: readonly OwnSentence[]): Remark[] {
  const isBrief = sentences.reduce((chars, { text }) => chars + text.length, 0) > MAX_SHORT_MESSAGE_CHARS;
  const remarks: Remark[] = [];
  let inRuleList = false;
  const isTrusted = trustJudge();
  for (const sentence of sentences) {
    const { text, isListItem } = sentence;
    const previous = remarks.at(-1);
    if (previous?.statement && !isQuestion(text) && QUALIFIER.test(text)) {
      previous.text += ` ${text}`;
      const body = `${previous.statement.body} ${asSentence(text)}`;
      // A rule without its exception would be wrong.
      previous.statement = body.length > MAX_STATEMENT_CHARS ? undefined : { ...previous.statement, body };
      continue;
    }
    inRuleList = RULE_LIST_HEADING.test(withoutPleasantries(text)) || (inRuleList && isListItem);
    // In a brief, a list is the task's steps or its acceptance criteria.
    const isStep = isBrief && isListItem && !FROM_NOW_ON.test(text);
    const statement = inRuleList ? asStatement(text, LISTED_RULE) : isStep ? undefined : statementIn(text, isBrief);
    remarks.push({ text, statement: isTrusted(sentence, statement !== undefined) ? statement : undefined });
  }
  return remarks;
}

/** The statement that a sentence is, or that it ends in: "that broke the build, never edit dist by hand". */
function statementIn(sentence: string, isBrief: boolean): StatedSentence | undefined {
  const text = withoutPleasantries(sentence);
  const form = formOf(text, isBrief);
  // "From now on" can stand anywhere, so the clause that it belongs to may start later.
  if (form && form.name !== 'from now on') return asStatement(text, form);
  const masked = maskQuotations(text);
  for (const { index, 0: joint } of masked.matchAll(CLAUSE_JOINT)) {
    const lead = masked.slice(0, index);
    if (isQuestion(lead) || [HEDGED, TEMPORARY, REPORTED, FROM_NOW_ON].some((pattern) => pattern.test(lead))) break;
    const clause = withoutPleasantries(text.slice(index + joint.length));
    const later = formOf(clause, isBrief);
    if (!later || !startsAfresh(lead, joint, clause, later)) continue;
    // A condition cannot be left off, and nor can a short lead such as "we are in beta".
    const keepsLead = CONDITION.test(lead) || /^we(?:'re| are) (?:\S+ ?){1,3}$/i.test(lead);
    return asStatement(keepsLead ? text : clause, later);
  }
  return form && asStatement(text, form);
}

/** In "it hangs and never return" the two verbs share a subject, so the second is no order. */
function startsAfresh(lead: string, joint: string, clause: string, { name, explicit }: StatementForm): boolean {
  // A colon may hand over someone else's words: "ravi: always squash".
  if (joint === ': ' && !/\b(?:i|we|us|you|things?)\b/i.test(lead)) return false;
  if (name === 'from now on') return FROM_NOW_ON.exec(clause)?.index === 0;
  if (HAS_OWN_SUBJECT.test(clause)) return explicit ?? !/\b(?:sure|ensure|so) that\b/i.test(lead);
  if (/\b(?:should|that|which) \w/i.test(lead.replace(/^that /i, '')) || (!explicit && joint !== ', but '))
    return false;
  return !/^ \w+ $/.test(joint) || /^(?:add|fix|use|make|update|write|create|run)\b/i.test(lead);
}

function formOf(text: string, isBrief: boolean): StatementForm | undefined {
  const masked = maskQuotations(text);
  return STATEMENT_FORMS.find(
    ({ pattern, explicit, requires }) => (explicit ?? !isBrief) && pattern.test(masked) && (requires?.(text) ?? true),
  );
}

function asStatement(text: string, form: Omit<StatementForm, 'pattern'>): StatedSentence | undefined {
  const said = text
    .replace(LABEL, '')
    .replace(/^i(?: want| need|'d like| would like) you to /i, '')
    .replace(/^let's (?:use|go with) /i, 'Use ');
  // What follows "because" or a comma may point back at the statement itself.
  const claim =
    maskQuotations(text).split(/ because | since | so that |, (?:it|they|that)(?:'s|s|'re| is| are) /i)[0] ?? '';
  const isDoubted = DOUBTS.some(
    ({ pattern, unlessExplicit, readsQuotations }) =>
      !(unlessExplicit && form.explicit) && pattern.test(readsQuotations ? text : claim),
  );
  const body = asSentence(
    said.length < MAX_STATEMENT_CHARS ? said : said.slice(0, said.length - (text.length - claim.length)),
  );
  if (isDoubted || isQuestion(text) || body.length > MAX_STATEMENT_CHARS) return undefined;
  if (terms(body.replace(FROM_NOW_ON, '').replace(/\b(?:always|never)\b/i, '')).length < MIN_TERMS) return undefined;
  // "Remember: always sign commits" is a rule, though its label alone would make it a fact.
  const inner = form.kind === 'fact' && said !== text ? formOf(said, false) : undefined;
  // "Remember, …" as often opens a saying.
  if (/^remember,/i.test(text) && !inner && !namesSomething(said)) return undefined;
  return { form: form.name, kind: (inner ?? form).kind, body, narrow: (inner ?? form).narrow };
}
