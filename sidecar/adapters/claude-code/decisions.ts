/** What the person decided in a dialog. Claude Code records it inside the result of the tool call that opened one. */
import { answerSpans, type Decisions } from '../../transcripts/answers';
import { type JsonObject, asObject, nonEmptyString, objectsIn, textsOf } from '../../transcripts/json';

const REFUSAL = "The user doesn't want to";
const COMMENT_LEAD = /the user said:|provided the following reason for the rejection:/i;
const AFTER_COMMENT = "\n\nNote: The user's next message";
const APPROVAL = /^User has approved/;
const PLAN_HEADING = /^## Approved Plan.*:\n/m;
const ANSWERS_LEAD = /^(?:User has|The user|Your questions have been) answered/;
const QUOTED_ANSWER = /"([^\n]{1,1000}?)"="([^]{0,10000}?)"(?=, "|\. (?:You can now|Read the answers)|\.?$)/g;
const NO_ANSWER = /^(?:\[No preference\]|\(notes only\))$/;

const textOf = (result: JsonObject) => textsOf(result.content).join('\n');

/** Whether the person refused the call, as opposed to a hook or a setting. */
export function isRefusal(record: JsonObject, result: JsonObject): boolean {
  if (result.is_error !== true) return false;
  return textOf(result).startsWith(REFUSAL) || asObject(record.permissionDecision).source === 'user_reject';
}

/** `tool` and `input` are the call's. Any other tool's output may look like a decision, and is never taken for one. */
export function decisionsIn(record: JsonObject, result: JsonObject, tool: unknown, input: unknown): Decisions {
  if (result.is_error === true)
    return isRefusal(record, result) ? [['feedback', [{ voice: 'own', text: commentIn(record, textOf(result)) }]]] : [];
  const details = asObject(record.toolUseResult);
  if (tool === 'AskUserQuestion') return answersIn(textOf(result), details, asObject(input));
  if (tool !== 'ExitPlanMode' && tool !== 'exit_plan_mode') return [];
  return [['plan', [{ voice: 'approved', text: approvedPlan(textOf(result), details, asObject(input)) }]]];
}

/** The terminal puts a sentence before the comment. An app that is built on the SDK sends the comment alone. */
function commentIn({ holdsPersonsWords }: JsonObject, text: string): string {
  if (!text.startsWith(REFUSAL)) return holdsPersonsWords === true ? text : '';
  const lead = COMMENT_LEAD.exec(text);
  const comment = lead ? (text.slice(lead.index + lead[0].length).split(AFTER_COMMENT)[0] ?? '') : '';
  return comment.trimStart().startsWith('The user wants to clarify these questions') ? '' : comment;
}

/** The result has the plan as the person edited it, and the input has it as it was proposed. */
function approvedPlan(text: string, details: JsonObject, input: JsonObject): string {
  if (details.isAgent === true || details.awaitingLeaderApproval === true) return '';
  const recorded = nonEmptyString(details.plan);
  if (recorded || !APPROVAL.test(text)) return recorded ?? '';
  const heading = PLAN_HEADING.exec(text);
  return heading ? text.slice(heading.index + heading[0].length) : (nonEmptyString(input.plan) ?? '');
}

function answersIn(text: string, details: JsonObject, input: JsonObject): Decisions {
  // The dialog timed out and chose by itself.
  if (details.afkTimeoutMs !== undefined) return [];
  const questions = objectsIn(details.questions ?? input.questions);
  const pairs = details.answers ? Object.entries(asObject(details.answers)) : answersInText(text);
  const decisions: Decisions = pairs.map(([question, given], index) => {
    const { notes, unanswered } = asObject(asObject(details.annotations)[question]);
    const chosen = unanswered ? [] : textsOf(given).filter((answer) => !NO_ANSWER.test(answer));
    const answers = [...new Set([...chosen, ...textsOf(notes)].map((answer) => answer.trim()))];
    const options = objectsIn(questions.find((asked) => asked.question === question)?.options);
    return [`answer-${index + 1}`, answerSpans({ question, options, answers })];
  });
  const question = questions.flatMap((asked) => textsOf(asked.question)).join('\n');
  return [...decisions, ['response', answerSpans({ question, options: [], answers: textsOf(details.response) })]];
}

function answersInText(text: string): [string, unknown][] {
  if (!ANSWERS_LEAD.test(text)) return [];
  return Array.from(text.matchAll(QUOTED_ANSWER), ([, question = '', answer]) => [question, answer]);
}
