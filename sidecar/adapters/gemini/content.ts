/** Extracts what the person typed or decided from all that Gemini CLI records. */
import { answerSpans, type Decisions } from '../../transcripts/answers';
import { type JsonObject, asObject, nonEmptyString, objectsIn, parseJson, textsOf } from '../../transcripts/json';

const HARNESS_TEXT =
  /^\s*(?:\[Function (?:Response|Call): |System: Please continue\.|Please continue\.\s*$|I ran the following shell command:|Background execution update:)/;
const REFERENCED_FILES = /\n?--- Content from referenced files ---/;
/** Words that the person typed while the agent was working. */
const STEERING = /^User (?:steering update|hints):\n<user_input>\n([^]*)\n<\/user_input>/;
const PLAN_COMMENT = /^Plan rejected\. User feedback: ([^]*)\n\nThe plan is stored at: /;
/** What Gemini itself sends as the comment when the person has edited the plan's file. */
const PLAN_EDITED = 'I have edited the plan or annotated it with feedback.';

/** The typed part of a prompt. Injected elements within a text are left for the draft to strip. */
export function typedText(content: unknown): string {
  const texts = textsOf(content);
  const steering = texts.flatMap((text) => STEERING.exec(text)?.[1] ?? []);
  if (steering.length > 0 || objectsIn(content).some((part) => 'functionResponse' in part)) return steering.join('\n');
  const [text = ''] = texts.join('\n').split(REFERENCED_FILES);
  return HARNESS_TEXT.test(text) ? '' : text;
}

export function outputsOf(result: unknown, field: 'output' | 'error' = 'output'): string[] {
  return objectsIn(result).flatMap(
    ({ functionResponse }) => nonEmptyString(asObject(asObject(functionResponse).response)[field]) ?? [],
  );
}

/** Whether the person refused a call or a plan, as opposed to stopping a call that was running. */
export function isRefusal({ name, result }: JsonObject): boolean {
  if (name === 'exit_plan_mode' && /^(?:Plan rejected|User cancelled)/.test(outputsOf(result)[0] ?? '')) return true;
  return /^\[Operation Cancelled\] Reason: User (?:denied|did not allow)/.test(outputsOf(result, 'error')[0] ?? '');
}

/** The answers to `ask_user`, and the comment on a refused plan. */
export function decisionsIn({ name, args, result }: JsonObject): Decisions {
  const [output = ''] = outputsOf(result);
  if (name === 'exit_plan_mode') {
    const comment = PLAN_COMMENT.exec(output)?.[1];
    return comment && !comment.startsWith(PLAN_EDITED) ? [['feedback', [{ voice: 'own', text: comment }]]] : [];
  }
  if (name !== 'ask_user') return [];
  const answers = asObject(asObject(parseJson(output)).answers);
  return objectsIn(asObject(args).questions).map(({ question, options, type }, index) => [
    `answer-${index + 1}`,
    answerSpans({
      question: nonEmptyString(question) ?? '',
      options: type === 'yesno' ? [{ label: 'Yes' }, { label: 'No' }] : objectsIn(options),
      answers: textsOf(answers[index]),
    }),
  ]);
}
