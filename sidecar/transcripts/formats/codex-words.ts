/** Extracts what the user typed, and a tool call's outcome, from Codex's records. */
import { type Fields, fieldsOf, isList, itemsOf, parseJson, stringOf, textsOf } from '../json';

const HARNESS_TEXT =
  /^\s*(?:# AGENTS\.md instructions|<(?:environment_context|user_instructions|user_shell_command|user_action|turn_aborted|skill|hook_prompt|goal_context)[ >])/;
const EDITOR_CONTEXT =
  /^\s*# (?:Context from my IDE|Files mentioned|Selected text|Review findings|Diff comments|In app browser)/i;
const REQUEST_HEADING = '## My request for Codex:';

/** The desktop app and the editor extension put open files and selections before the request. */
export function typedWords(content: unknown): string {
  const text = textsOf(content)
    .filter((part) => !HARNESS_TEXT.test(part) && !/^<\/?image\b[^>]*>$/.test(part))
    .join('\n');
  const heading = text.indexOf(REQUEST_HEADING);
  const framed = heading >= 0 && (EDITOR_CONTEXT.test(text) || heading === 0 || text[heading - 1] === '\n');
  return framed ? text.slice(heading + REQUEST_HEADING.length) : text;
}

/** Reads a call's outcome from the header that Codex puts before the tool's output. */
export function outcomeOf(output: unknown): { ok?: boolean; runningProcess?: string } {
  const [text = ''] = textsOf(output);
  if (text.startsWith('{"output"')) {
    const code = fieldsOf(fieldsOf(parseJson(text)).metadata).exit_code;
    return typeof code === 'number' ? { ok: code === 0 } : {};
  }
  const [header = ''] = text.slice(0, 300).split(/^Output:/m);
  const code = /^(?:Exit code:|Process exited with code) (-?\d+)/m.exec(header)?.[1];
  if (code) return { ok: code === '0' };
  if (/^(?:[\w ]{1,40} (?:failed|rejected)|aborted|execution error|failed)\b/.test(header)) return { ok: false };
  return { runningProcess: /^Process running with session ID (\d+)/m.exec(header)?.[1] };
}

/** The questions of a `request_user_input` call that the user answered. */
export function answeredQuestions(args: Fields, output: unknown): { question: string; answer: string }[] {
  const answers = fieldsOf(fieldsOf(parseJson(textsOf(output).join(''))).answers);
  return itemsOf(args.questions).flatMap(({ id, question }) => {
    const given = fieldsOf(answers[stringOf(id) ?? '']).answers;
    if (typeof question !== 'string' || !isList(given) || given.length === 0) return [];
    return {
      question,
      answer: textsOf(given)
        .join('\n')
        .replace(/^user_note: /gm, ''),
    };
  });
}
