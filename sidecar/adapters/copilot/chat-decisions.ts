/** What the person decided in Copilot Chat's question cards, plan reviews and confirmation buttons. */
import { answerSpans } from '../../transcripts/answers';
import { type JsonObject, asObject, nonEmptyString, objectsIn, textsOf } from '../../transcripts/json';
import type { Span } from '../../transcripts/voice';

/** What VS Code fills in when it is set to answer questions by itself. */
const AUTOMATIC_ANSWER = 'The user is not available to respond';
/** Asked whenever the agent has made many calls. The answer decides nothing about the project. */
const ROUND_LIMIT = /continue to iterate/i;

/** A label is a string or a Markdown object. */
const labelOf = (label: unknown) => nonEmptyString(label) ?? nonEmptyString(asObject(label).value) ?? '';

/** The spans of each decision that a part of a reply records. */
export function decisionsIn(part: JsonObject, request: JsonObject): Span[][] {
  if (asObject(request.modeInfo).permissionLevel === 'autopilot') return [];
  if (part.kind === 'questionCarousel') return answersIn(part);
  if (part.kind !== 'planReview') return [];
  const { rejected, action, feedback } = asObject(part.data);
  const plan = rejected === false && action ? labelOf(part.content) : '';
  return [
    [
      { voice: 'approved', text: plan },
      { voice: 'own', text: nonEmptyString(feedback) ?? '' },
    ],
  ];
}

function answersIn({ questions, data }: JsonObject): Span[][] {
  const given = asObject(data);
  if (textsOf(Object.values(given)).some((answer) => answer.startsWith(AUTOMATIC_ANSWER))) return [];
  return objectsIn(questions).map(({ id, title, message, options }) => {
    const answer = given[nonEmptyString(id) ?? ''];
    const { selectedValue, selectedValues, freeformValue } = asObject(answer);
    const offered = objectsIn(options);
    const withLabel = (value: string) => labelOf(offered.find((option) => option.value === value)?.label) || value;
    const chosen = [answer, selectedValue, selectedValues].flatMap(textsOf).map(withLabel);
    const question = labelOf(message) || labelOf(title);
    return answerSpans({ question, options: offered, answers: [...chosen, ...textsOf(freeformValue)] });
  });
}

/** A press of a confirmation's button arrives as the next request. Other buttons, such as "Try Again", give nothing. */
export function confirmationSpans({ confirmation }: JsonObject, previous: JsonObject | undefined): Span[] {
  const asked = objectsIn(previous?.response).findLast(({ kind }) => kind === 'confirmation');
  const label = nonEmptyString(confirmation);
  if (!asked || !label || ROUND_LIMIT.test(labelOf(asked.title))) return [];
  const question = `${labelOf(asked.title)}\n${labelOf(asked.message)}`;
  return answerSpans({ question, options: [{ label }], answers: [label] });
}
