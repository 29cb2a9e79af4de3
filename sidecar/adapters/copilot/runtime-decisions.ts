/** What the person decided in a dialog of Copilot's runtime: answers to `ask_user`, and reviews of a plan. */
import { answerSpans, type Decisions } from '../../transcripts/answers';
import { asObject, isList, type JsonObject, nonEmptyString, objectsIn, textsOf } from '../../transcripts/json';
import { resultText } from './runtime-content';

const ANSWER = /^User (?:selected|responded):\s*([^]*)/;
/** What a host answers in the person's place. */
const NO_ANSWER = /^(?:The user (?:is not available to|was unable to respond)|No active turn$)/;
const PLAN_FEEDBACK = /^Plan not approved\. User feedback:\s*([^]*?)(?:\n\nPlease update the plan[^\n]*)?$/;
const PLAN_FILE = /[\\/]session-state[\\/][^\\/]+[\\/]plan\.md\b/;

/**
 * The terminal records each response as an event of its own. A host such as VS Code does not, so there it is read
 * from the tool's result, and the plan from the edits that wrote it.
 */
export class RuntimeDecisions {
  inEditor = false;
  private readonly responses = new Map<unknown, JsonObject>();
  /** Undefined after an edit that cannot be followed. */
  private plan?: string;

  noteResponse(event: JsonObject): void {
    this.responses.set(event.toolCallId, event);
  }

  /** `tool` and `input` are the call's. Any other tool's output may look like a decision, and is never taken for one. */
  inResult(tool: string, input: unknown, result: JsonObject): Decisions {
    const { actor, response } = asObject(this.responses.get(result.toolCallId));
    this.responses.delete(result.toolCallId);
    if (result.success === false || actor === 'host_automation') return [];
    if (tool === 'ask_user') return answersIn(asObject(input), result, asObject(response));
    if (tool === 'exit_plan_mode') return this.reviewIn(asObject(input), resultText(result), asObject(response));
    this.followPlan(tool, input);
    return [];
  }

  private followPlan(tool: string, input: unknown): void {
    const { path, input: patch, file_text: whole, old_str: before, new_str: after = '' } = asObject(input);
    if (!/create|edit|patch/.test(tool) || !PLAN_FILE.test(textsOf(path ?? patch ?? input).join())) return;
    const isReplacement = typeof before === 'string' && typeof after === 'string';
    this.plan = isReplacement ? this.plan?.replace(before, () => after) : nonEmptyString(whole);
  }

  private reviewIn({ summary }: JsonObject, text: string, { approved, planContent }: JsonObject): Decisions {
    const feedback = PLAN_FEEDBACK.exec(text)?.[1];
    if (feedback) return [['feedback', [{ voice: 'own', text: feedback }]]];
    // Started with `--plan --mode autopilot`, the runtime approves its own plan.
    const isAutomatic = approved === undefined && !this.inEditor && text.includes('autopilot mode');
    if (!text.startsWith('Plan approved') || isAutomatic) return [];
    const plan = nonEmptyString(planContent) ?? this.plan ?? nonEmptyString(summary) ?? '';
    return [['plan', [{ voice: 'approved', text: plan }]]];
  }
}

/** A question is either plain, with a list of choices, or a form with several fields. */
function answersIn(input: JsonObject, result: JsonObject, response: JsonObject): Decisions {
  const answer = ANSWER.exec(resultText(result))?.[1];
  if (!answer || NO_ANSWER.test(answer)) return [];
  const question = textsOf(input.question ?? input.message).join('\n');
  const fields = Object.entries(asObject(asObject(input.requestedSchema).properties));
  if (fields.length === 0) {
    const options = textsOf(input.choices).map((label) => ({ label }));
    return [['answer', answerSpans({ question, options, answers: [answer] })]];
  }
  const values = asObject(response.content ?? valuesIn(result, fields));
  return fields.map(([name, field], index) => {
    const choices = choicesOf(asObject(field));
    const answers = [values[name]].flat().flatMap((value) => {
      const text = typeof value === 'number' || typeof value === 'boolean' ? String(value) : nonEmptyString(value);
      return text === undefined ? [] : (choices.get(text) ?? text);
    });
    const title = nonEmptyString(asObject(field).title) ?? name;
    const asked = fields.length > 1 || question === '' ? `${question}\n${title}` : question;
    const options = Array.from(choices.values(), (label) => ({ label }));
    return [`answer-${index + 1}`, answerSpans({ question: asked, options, answers })];
  });
}

/** The result shows a form as one `name: value` line for each field. A typed value may go on for more lines. */
function valuesIn({ result }: JsonObject, fields: [name: string, field: unknown][]): JsonObject {
  const entries: string[] = [];
  for (const line of textsOf(asObject(result).detailedContent).flatMap((text) => text.split('\n')))
    entries.push(fields.some(([name]) => line.startsWith(`${name}: `)) ? line : `${entries.pop() ?? ''}\n${line}`);
  return Object.fromEntries(
    fields.map(([name, field]) => {
      const value = entries.find((entry) => entry.startsWith(`${name}: `))?.slice(name.length + 2);
      return [name, asObject(field).type === 'array' ? value?.split(', ') : value];
    }),
  );
}

/** The label that the person saw, by the value that stands for it. */
function choicesOf(field: JsonObject): Map<unknown, string> {
  if (field.type === 'boolean') return new Map(Object.entries({ true: 'Yes', false: 'No' }));
  const { oneOf, anyOf, enum: values, enumNames } = field.type === 'array' ? asObject(field.items) : field;
  const names = isList(enumNames) ? enumNames : [];
  return new Map([
    ...textsOf(values).map((value, index) => [value, nonEmptyString(names[index]) ?? value] as const),
    ...objectsIn(oneOf ?? anyOf).map((one) => [one.const, textsOf(one.title ?? one.const).join()] as const),
  ]);
}
