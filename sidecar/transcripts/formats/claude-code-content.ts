/** Extracts what the user typed from all that Claude Code records under the role `user`. */
import { type JsonObject, asObject, objectsIn, nonEmptyString, textsOf } from '../json';

const HARNESS_TEXT =
  /^\s*(?:<(?:bash-(?:input|stdout|stderr|notification)|local-command-\w+|user-prompt-submit-hook|task-notification)>|\[Request interrupted|Caveat: The messages below were generated|This session is being continued from a previous conversation)/;
const SLASH_COMMAND = /^\s*<command-(?:name|message|args)>/;

/** The typed part of a prompt. Injected elements within a text are left for the draft to strip. */
export function typedText(content: unknown): string {
  return textsOf(content)
    .map((text) => (SLASH_COMMAND.test(text) ? commandWithArguments(text) : HARNESS_TEXT.test(text) ? '' : text))
    .filter((text) => text !== '')
    .join('\n');
}

export function isInterruption(content: unknown): boolean {
  return textsOf(content).some((text) => text.startsWith('[Request interrupted'));
}

function commandWithArguments(text: string): string {
  const args = elementText(text, 'command-args');
  return args && `${elementText(text, 'command-name')} ${args}`;
}

function elementText(text: string, tag: string): string {
  const start = text.indexOf(`<${tag}>`);
  const end = text.lastIndexOf(`</${tag}>`);
  return start >= 0 && end > start ? text.slice(start + tag.length + 2, end).trim() : '';
}

const FEEDBACK = /(?:the user said:|provided the following reason for the rejection:)/i;

/** What the user typed when rejecting a tool call. */
export function rejectionFeedback(result: JsonObject): string | undefined {
  if (result.is_error !== true) return undefined;
  const [text = ''] = textsOf(result.content);
  const lead = text.startsWith("The user doesn't want to") ? FEEDBACK.exec(text) : null;
  if (!lead) return undefined;
  return text.slice(lead.index + lead[0].length).split("\n\nNote: The user's next message")[0];
}

/** The questions of an AskUserQuestion call, each with the description of the chosen option, and the user's answers. */
export function answeredQuestions(result: JsonObject, details: unknown): { question: string; answer: string }[] {
  const { questions, answers, annotations } = asObject(details);
  const pairs = answers ? Object.entries(asObject(answers)) : answersInText(result);
  return pairs.map(([question, given]) => {
    const answer = textsOf(given).join(', ');
    const chosen = objectsIn(objectsIn(questions).find((asked) => asked.question === question)?.options).flatMap(
      ({ label, description }) =>
        typeof label === 'string' && typeof description === 'string' && `, ${answer}, `.includes(`, ${label}, `)
          ? `${label}: ${description}`
          : [],
    );
    const notes = nonEmptyString(asObject(asObject(annotations)[question]).notes);
    return { question: [question, ...chosen].join('\n'), answer: notes ? `${answer}\n${notes}` : answer };
  });
}

function answersInText(result: JsonObject): [string, string][] {
  const [text = ''] = textsOf(result.content);
  if (!text.startsWith('User has answered')) return [];
  const pairs = text.matchAll(/"([^\n]{1,1000}?)"="([^]{0,10000}?)"(?=, "|\. You can now|\.?$)/g);
  return Array.from(pairs, ([, question = '', answer = '']) => [question, answer]);
}
