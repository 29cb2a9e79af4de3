/** Extracts what the user typed, and a tool call's outcome, from Codex's records. */
import { type JsonObject, asObject, isList, objectsIn, parseJson, nonEmptyString, textsOf } from '../json';

const HARNESS_TEXT =
  /^\s*(?:# AGENTS\.md instructions|<(?:environment_context|user_instructions|user_shell_command|user_action|turn_aborted|skill|hook_prompt|goal_context)[ >])/;
const EDITOR_CONTEXT =
  /^\s*# (?:Context from my IDE|Files mentioned|Selected text|Review findings|Diff comments|In app browser)/i;
const REQUEST_HEADING = '## My request for Codex:';

/** The desktop app and the editor extension put open files and selections before the request. */
export function typedText(content: unknown): string {
  const text = textsOf(content)
    .filter((part) => !HARNESS_TEXT.test(part) && !/^<\/?image\b[^>]*>$/.test(part))
    .join('\n');
  const heading = text.indexOf(REQUEST_HEADING);
  const framed = heading >= 0 && (EDITOR_CONTEXT.test(text) || heading === 0 || text[heading - 1] === '\n');
  return framed ? text.slice(heading + REQUEST_HEADING.length) : text;
}

/** Reads a call's outcome from the header that Codex puts before the tool's output. */
export function callOutcome(output: unknown): { ok?: boolean; runningProcess?: string } {
  const [text = ''] = textsOf(output);
  if (text.startsWith('{"output"')) {
    const code = asObject(asObject(parseJson(text)).metadata).exit_code;
    return typeof code === 'number' ? { ok: code === 0 } : {};
  }
  const [header = ''] = text.slice(0, 300).split(/^Output:/m);
  const code = /^(?:Exit code:|Process exited with code) (-?\d+)/m.exec(header)?.[1];
  if (code) return { ok: code === '0' };
  if (/^(?:[\w ]{1,40} (?:failed|rejected)|aborted|execution error|failed)\b/.test(header)) return { ok: false };
  return { runningProcess: /^Process running with session ID (\d+)/m.exec(header)?.[1] };
}

/** The questions of a `request_user_input` call that the user answered. */
export function answeredQuestions(args: JsonObject, output: unknown): { question: string; answer: string }[] {
  const answers = asObject(asObject(parseJson(textsOf(output).join(''))).answers);
  return objectsIn(args.questions).flatMap(({ id, question }) => {
    const given = asObject(answers[nonEmptyString(id) ?? '']).answers;
    if (typeof question !== 'string' || !isList(given) || given.length === 0) return [];
    return {
      question,
      answer: textsOf(given)
        .join('\n')
        .replace(/^user_note: /gm, ''),
    };
  });
}
