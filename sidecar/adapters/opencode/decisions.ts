/** What the person decided in a dialog. OpenCode records it in the state of the tool call that opened one. */
import { answerSpans, type Decisions } from '../../transcripts/answers';
import { type JsonObject, asObject, isList, nonEmptyString, objectsIn, textsOf } from '../../transcripts/json';

const REFUSAL = /^(?:Error: )?The user (?:rejected permission to use this specific tool call|dismissed this question)/;
const COMMENT = /^[^\n]*? with the following feedback: ([^]*)/;
const PLAN_FILE = /opencode[\\/]plans[\\/][^\\/"]+\.md/;

const errorOf = (state: JsonObject) => (state.status === 'error' && nonEmptyString(state.error)) || '';

/** Whether the person refused the call, as opposed to a rule in their settings. */
export const isRefusal = (state: JsonObject) => REFUSAL.test(errorOf(state));

/** `plan` is the text of the plan's file at the time of the call. */
export function decisionsIn(tool: string, state: JsonObject, plan = ''): Decisions {
  if (isRefusal(state)) return [['feedback', [{ voice: 'own', text: COMMENT.exec(errorOf(state))?.[1] ?? '' }]]];
  if (state.status !== 'completed') return [];
  if (tool === 'plan_exit') return [['plan', [{ voice: 'approved', text: plan }]]];
  const { answers } = asObject(state.metadata);
  if (tool !== 'question' || !isList(answers)) return [];
  return objectsIn(asObject(state.input).questions).map(({ question, options }, index) => [
    `answer-${index + 1}`,
    answerSpans({
      question: nonEmptyString(question) ?? '',
      options: objectsIn(options),
      answers: textsOf(answers[index]),
    }),
  ]);
}

/** The text of the plan's file after a call. Undefined once a change to it cannot be replayed. */
export function planAfter(tool: string, state: JsonObject, plan?: string): string | undefined {
  const { filePath, patchText, content, oldString, newString, replaceAll } = asObject(state.input);
  if (
    state.status !== 'completed' ||
    tool === 'read' ||
    !textsOf([filePath, patchText]).some((one) => PLAN_FILE.test(one))
  )
    return plan;
  if (tool === 'write') return nonEmptyString(content);
  if (typeof oldString !== 'string' || typeof newString !== 'string' || !plan?.includes(oldString)) return undefined;
  return plan[replaceAll ? 'replaceAll' : 'replace'](oldString, () => newString);
}
