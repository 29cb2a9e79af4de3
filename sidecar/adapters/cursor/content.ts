/** Takes apart the text of Cursor's messages, in which it wraps what was typed among elements of its own. */
import { textsOf } from '../../transcripts/json';

const ELEMENT = /^<([a-z_]+)(?: [^<>\n]*)?>/gm;
const QUERY_END = '</user_query>';
const TIMESTAMP = /^<timestamp>([^<>()\n]+) \(UTC(?:([+-])(\d\d?)(?::?(\d\d))?)?\)<\/timestamp>/m;

/** The prompts with which Cursor wakes its agent, or starts a subagent. */
const OWN_PROMPT =
  /^(?:Briefly inform the user about the task result|Perform any necessary follow-up actions|You are the forked subagent|Execute the selected diff-tab)/;
/** What Cursor sends when the person presses Build under a plan. */
const BUILD_PLAN = /^Implement the plan as specified, it is attached for your reference\./m;

export interface UserMessage {
  /** What is left without Cursor's elements. */
  text: string;
  /** Whether it was marked as the query. */
  isQuery: boolean;
  /** In a form that `isoTime` reads. Cursor gives it to the minute. */
  at?: string;
}

/** Steps over each element whole, since an attached file may itself hold a `<user_query>`. */
export function parseUserMessage(content: unknown): UserMessage {
  const whole = textsOf(content).join('\n');
  const unclosed = new Set<string>();
  let outside = '';
  let position = 0;
  for (const { 0: tag, 1: name = '', index } of whole.matchAll(ELEMENT)) {
    if (index < position || unclosed.has(name)) continue;
    if (name === 'user_query') {
      const end = whole.lastIndexOf(QUERY_END);
      const text = whole.slice(index + tag.length, end > index ? end : undefined).trim();
      return { text, isQuery: true, at: timeIn(whole.slice(0, index)) };
    }
    const end = whole.indexOf(`</${name}>`, index);
    if (end < 0) {
      unclosed.add(name);
      continue;
    }
    outside += whole.slice(position, index);
    position = end + `</${name}>`.length;
  }
  return { text: (outside + whole.slice(position)).trim(), isQuery: false, at: timeIn(whole) };
}

function timeIn(text: string): string | undefined {
  const [, local, sign = '+', hours = '', minutes = '00'] = TIMESTAMP.exec(text) ?? [];
  return local && `${local.replace(/\s/g, ' ')} GMT${sign}${hours.padStart(2, '0')}${minutes}`;
}

export const isOwnPrompt = (query: string) => OWN_PROMPT.test(query);

/** What stands before the order to build a plan, which is usually the plan's name. Undefined for any other query. */
export function beforeBuildOrder(query: string): string | undefined {
  const index = query.search(BUILD_PLAN);
  return index < 0 ? undefined : query.slice(0, index).trim();
}

/** A hook is given the query alone. */
export function typedText(content: unknown): string {
  const query = textsOf(content).join('\n').trim();
  return isOwnPrompt(query) ? '' : (beforeBuildOrder(query) ?? query);
}

/** Cursor leaves a placeholder where the model's reasoning was. */
export const withoutReasoning = (reply: string) => reply.replace(/(?:^|\n)\[REDACTED\]\s*$/, '');
