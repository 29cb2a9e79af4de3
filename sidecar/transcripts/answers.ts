import { type JsonObject, nonEmptyString } from './json';
import type { Span } from './voice';

/** The spans of each decision that one tool call records, by a name that is unique within the call. */
export type Decisions = [name: string, spans: Span[]][];

/** A question that the agent asked, and what the person replied. */
export interface AnsweredQuestion {
  question: string;
  /** The options on offer, each with a `label` and perhaps a `description`. */
  options: JsonObject[];
  /** Labels of chosen options and typed text. One entry may hold several, joined by commas. */
  answers: string[];
}

/** An answer that can be understood alone: the agent's question, the options that were chosen, and what was typed. */
export function answerSpans({ question, options, answers }: AnsweredQuestion): Span[] {
  const given = answers.flatMap((answer) => splitAnswer(answer.trim(), options));
  return given.length > 0 ? [{ voice: 'assistant', text: question }, ...given] : [];
}

/** Agents list the chosen labels first, and typed text last. */
function splitAnswer(answer: string, options: JsonObject[]): Span[] {
  if (answer === '') return [];
  const [chosen] = options
    .map(({ label, description }) => ({ label: nonEmptyString(label) ?? '', description: nonEmptyString(description) }))
    .filter(({ label }) => label !== '' && `${answer}, `.startsWith(`${label}, `))
    .sort((a, b) => b.label.length - a.label.length);
  if (!chosen) return [{ voice: 'own', text: answer }];
  const { label, description } = chosen;
  const others = options.filter((option) => option.label !== label);
  return [
    { voice: 'approved', text: description ? `${label}: ${description}` : label },
    ...splitAnswer(answer.slice(label.length + 2), others),
  ];
}

/** Codex's terminal sends "Implement the plan." for its Yes. The rest is a typed yes, with nothing else to it. */
const APPROVAL =
  /^(?:(?:yes|ok(?:ay)?|please|approved?|lgtm|looks good|go ahead|proceed|do it|and|(?:implement|execute)(?: it| (?:the|this) plan)?)(?:[\s,.!]+|$)){1,5}$/i;

/** Whether a prompt accepts the plan before it, and says no more. */
export function isApproval(prompt: string): boolean {
  return APPROVAL.test(prompt.trim());
}
