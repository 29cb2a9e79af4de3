import { stripVTControlCharacters } from 'node:util';
import { scrub } from '../text/scrub';
import { shorten } from '../text/shorten';
import { stripInjected } from './strip-injected';

const MAX_CHARS = 160;
/** An error is stated near one end of a command's output. */
const SEARCHED_CHARS = 3000;

/** In order of how well they name a cause. */
const ERROR_FORMS = [
  /command not found|not recognized as|no module named|permission denied|access is denied|running scripts is disabled|no such file|missing script|: not found$/i,
  /^[\w.]*(?:Error|Exception)(?: \[\w+\])?: \S/,
  /^(?:\S+ ){0,3}\W*(?:error|fatal|panic|ERR!)\b\W+\w/i,
  /\b(?:cannot|could not|unable to|unknown|invalid|must|not found|not set)\b/i,
];
const FAILED_TESTS =
  /\b[1-9]\d* (?:tests? )?(?:fail(?:ed|ing|ures?)?|errors?)\b(?![\w-])|^FAILED \((?:failures|errors)|^(?:--- )?FAIL\b|\bexited with code [1-9]/;

/**
 * The one line that says why a command failed, scrubbed. A pipe hides a command's exit status, so the output of a
 * piped one that succeeded is searched too, for only the surest signs.
 */
export function errorLine(command: string, ok: boolean | undefined, output: string): string | undefined {
  const maskedByPipe =
    ok === true &&
    /\s\|\s*(?:tail|head|tee|grep)\b/.test(command) &&
    !/^\s*(?:cat|find|grep|rg|git|gh|ls)\b/.test(command);
  if (ok !== false && !maskedByPipe) return undefined;
  const forms = maskedByPipe ? [...ERROR_FORMS.slice(0, 1), FAILED_TESTS] : [...ERROR_FORMS, FAILED_TESTS];
  const whole = stripInjected(stripVTControlCharacters(output));
  const ends =
    whole.length <= 2 * SEARCHED_CHARS
      ? whole
      : `${whole.slice(0, whole.lastIndexOf('\n', SEARCHED_CHARS) + 1)}${whole.slice(-SEARCHED_CHARS).replace(/^.*/, '')}`;
  const lines = ends.split('\n').map((line) => line.trim());
  for (const form of forms) {
    const found = lines.find((line) => form.test(line));
    if (found) return shorten(scrub(found), MAX_CHARS);
  }
  return undefined;
}
