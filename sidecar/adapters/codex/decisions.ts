/** What the person decided in Codex: their answers to its questions, and the plans that they approved. */
import { type AnsweredQuestion, answerSpans } from '../../transcripts/answers';
import { type JsonObject, asObject, nonEmptyString, objectsIn, parseJson, textsOf } from '../../transcripts/json';
import type { Span } from '../../transcripts/voice';

const NOTE_LEAD = /^user_note: /gm;
/** The option that Codex adds to each question, to go with a typed answer. */
const OTHER_OPTION = 'None of the above';
const REPLY = /^\s*<send_user_message_question_reply>([^]*)<\/send_user_message_question_reply>([^]*)$/;
const PROPOSED_PLAN = /^<proposed_plan>\s*$([^]*?)^<\/proposed_plan>/m;
/** The desktop app and the editor extension send the plan itself, with the person's edits. */
const PLAN_LEAD = 'PLEASE IMPLEMENT THIS PLAN:';

/** The questions of a `request_user_input` call that the user answered. */
export function answeredQuestions(args: JsonObject, output: unknown): AnsweredQuestion[] {
  const given = asObject(asObject(parseJson(textsOf(output).join(''))).answers);
  return objectsIn(args.questions).flatMap(({ id, question, options }) => {
    const answers = textsOf(asObject(given[nonEmptyString(id) ?? '']).answers).map(withoutNoteLead);
    return typeof question === 'string' && answers.length > 0 ? { question, options: objectsIn(options), answers } : [];
  });
}

/** The answers in a `verified_answer` record. Each chosen option follows its question, as a line of "label: description". */
export function verifiedAnswers({ questions }: JsonObject): AnsweredQuestion[] {
  return objectsIn(questions).map(({ question, answer }) => {
    const [chosen = '', ...notes] = `\n${nonEmptyString(answer) ?? ''}`.split('\nuser_note: ');
    const label = chosen.trim();
    const [asked = '', description] = (nonEmptyString(question) ?? '').split(`\n${label}: `);
    const options = description === undefined ? [] : [{ label, description }];
    return { question: asked, options, answers: [label, ...notes].filter((text) => text !== '') };
  });
}

export function spansOfAnswer(answered: AnsweredQuestion): Span[] {
  const typed = answered.answers.filter((answer) => answer !== OTHER_OPTION);
  return answerSpans({ ...answered, answers: typed.length > 0 ? typed : answered.answers });
}

/**
 * The spans of a prompt that replies to questions which did not stop the turn. Undefined for any other prompt.
 * `offered` has the labels of each question's options.
 */
export function repliesIn(prompt: string, offered: ReadonlyMap<string, string[]>): Span[] | undefined {
  const [, json = '', rest = ''] = REPLY.exec(prompt) ?? [];
  const spans = objectsIn([json && parseJson(json)].flat()).flatMap((reply) => {
    const question = nonEmptyString(reply.question) ?? '';
    const options = (offered.get(question) ?? []).map((label) => ({ label }));
    return answerSpans({ question, options, answers: textsOf(reply.answer) });
  });
  if (spans.length === 0) return undefined;
  return [...spans, { voice: 'own' as const, text: rest }].filter(({ text }) => text.trim() !== '');
}

export function proposedPlan(reply: string): string | undefined {
  return PROPOSED_PLAN.exec(reply)?.[1];
}

/** The spans of a prompt that holds the plan which it approves. Undefined for any other prompt. */
export function planIn(prompt: string): Span[] | undefined {
  if (!prompt.startsWith(PLAN_LEAD)) return undefined;
  return [
    { voice: 'program', text: PLAN_LEAD },
    { voice: 'approved', text: prompt.slice(PLAN_LEAD.length) },
  ];
}

function withoutNoteLead(answer: string): string {
  return answer.replace(NOTE_LEAD, '');
}
