/**
 * Today's models call their tools from a JavaScript program, through the tool `exec`. Codex usually records an event
 * for each command that one runs. In its older history mode it does not, and then the script is all there is to read.
 */
import { type JsonObject, asObject, objectsIn, parseJson, textsOf } from '../../transcripts/json';

/** A comment, a string, or the start of a call of a tool. Strings are matched so that no call is seen inside one. */
const TOKEN =
  /\/\/.*|\/\*[^]*?(?:\*\/|$)|\btools\.(\w+)\s*\(|("(?:[^"\\\n]|\\[^])*"?|'(?:[^'\\\n]|\\[^])*'?|`(?:[^`\\]|\\[^])*`?)/g;
const MAX_SCRIPT_CHARS = 100_000;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', '\n': '' };

/** The commands that a script spells out, in order. Each one that it builds at run time is undefined. */
export function commandsInScript(script: string): (string | undefined)[] {
  const commands: (string | undefined)[] = [];
  let inCommandCall = false;
  for (const match of script.slice(0, MAX_SCRIPT_CHARS).matchAll(TOKEN)) {
    const [token, tool, literal] = match;
    if (tool) {
      inCommandCall = /^(?:exec_command|shell_command)$/.test(tool);
      if (inCommandCall) commands.push(undefined);
    }
    if (!literal || !inCommandCall) continue;
    const [start, end] = [match.index, match.index + token.length];
    const isCommand = /\b(?:cmd|command)["']?\s*:\s*$/.test(script.slice(Math.max(0, start - 40), start));
    const isWhole = /^\s*[,}]/.test(script.slice(end, end + 40)) && !/^`[^]*\$\{/.test(literal);
    if (isCommand && isWhole) commands[commands.length - 1] = stringValue(literal);
  }
  return commands;
}

function stringValue(literal: string): string {
  return literal
    .slice(1, -1)
    .replace(/\\(?:u([\da-f]{4})|([^]))/gi, (_, code?: string, escaped: string = '') =>
      code ? String.fromCharCode(parseInt(code, 16)) : (ESCAPES[escaped] ?? escaped),
    );
}

/** The results of commands that a script printed whole. Each has an `exit_code`, or a `session_id` while it still runs. */
export function resultsPrinted(output: unknown): JsonObject[] {
  return textsOf(output)
    .flatMap((text) => objectsIn([parseJson(text)].flat()))
    .map((result) => (result.status === 'fulfilled' ? asObject(result.value) : result))
    .filter((result) => typeof (result.exit_code ?? result.session_id) === 'number');
}

/** The process whose end a script waits for. */
export function polledProcess(script: string): string | undefined {
  return /\btools\.write_stdin\s*\([^)]{0,200}?session_id["']?\s*:\s*(\d+)/.exec(script)?.[1];
}
