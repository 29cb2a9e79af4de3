import { withoutPrivate } from '../text/private-text';

/** XML-like elements that an agent, an editor or Waymark itself inserts into the user's messages. */
const INJECTED_TAGS = [
  'waymark-memory',
  'waymark-instructions',
  'system-reminder',
  'user-prompt-submit-hook',
  'session-start-hook',
  'hook_context',
  'session_context',
  'environment_context',
  'user_instructions',
  'ide_opened_file',
  'ide_selection',
  'ide_diagnostics',
  'task-notification',
  'teammate-message',
  'subagent_notification',
  'local-command-caveat',
  'local-command-stdout',
  'local-command-stderr',
  'oai-mem-citation',
];

/** A tag in backticks is a mention of the element, so it does not match. */
const OPENING_TAG = new RegExp(`(?<!\`)<(${INJECTED_TAGS.join('|')})(?: [^<>\\n]{0,400})?>`, 'g');

// eslint-disable-next-line no-control-regex -- carriage returns, NULs and a terminal's colour codes
const CONTROL_CODES = /\r\n?|\0|\x1b\[[\d;]{0,40}[A-Za-z]/g;

const DATA_URL = /data:[\w.+-]{1,40}\/[\w.+-]{1,80}(?:;[\w=.-]{1,40}){0,3};base64,[A-Za-z\d+/=]{16,}/g;
const MIN_BASE64_CHARS = 512;
const BASE64_STRIDE = MIN_BASE64_CHARS / 2;
const BASE64_RUN = /[A-Za-z\d+/]*={0,2}/y;
const OMITTED = '[base64]';

/** Removes injected elements, private text, inline base64 and control codes, normalises line breaks and trims. */
export function stripInjected(text: string, onPrivate?: (content: string) => void): string {
  // Providers refuse a request that holds half a surrogate pair.
  const lines = text.toWellFormed().replace(CONTROL_CODES, (control) => (control.startsWith('\r') ? '\n' : ''));
  return withoutBase64(lines.includes('<') ? withoutPrivate(withoutInjected(lines), onPrivate) : lines).trim();
}

function withoutInjected(text: string): string {
  const neverClosed = new Set<string>();
  let kept = '';
  let copiedUpTo = 0;
  OPENING_TAG.lastIndex = 0;
  for (let match = OPENING_TAG.exec(text); match; match = OPENING_TAG.exec(text)) {
    const closingTag = `</${match[1] ?? ''}>`;
    const close = neverClosed.has(closingTag) ? -1 : text.indexOf(closingTag, OPENING_TAG.lastIndex);
    if (close >= 0) {
      kept += text.slice(copiedUpTo, match.index);
      copiedUpTo = OPENING_TAG.lastIndex = close + closingTag.length;
      continue;
    }
    // A tag that has a line to itself opens an element that was truncated. Any other is only a mention.
    const alone = (match.index === 0 || text[match.index - 1] === '\n') && text[OPENING_TAG.lastIndex] === '\n';
    if (alone) return kept + text.slice(copiedUpTo, match.index);
    neverClosed.add(closingTag);
  }
  return kept + text.slice(copiedUpTo);
}

/** Checks only every `BASE64_STRIDE`th position, for speed: a run long enough to remove must cover one of them. */
function withoutBase64(input: string): string {
  const text = input.includes(';base64,') ? input.replace(DATA_URL, OMITTED) : input;
  let kept = '';
  let copiedUpTo = 0;
  for (let sample = BASE64_STRIDE; sample < text.length; sample += BASE64_STRIDE) {
    BASE64_RUN.lastIndex = sample;
    const end = sample + (BASE64_RUN.exec(text)?.[0].length ?? 0);
    if (end - sample < BASE64_STRIDE) continue;
    let start = sample;
    while (start > copiedUpTo && /[A-Za-z\d+/]/.test(text.charAt(start - 1))) start--;
    const run = text.slice(start, end);
    if (run.length >= MIN_BASE64_CHARS && /[a-z]/.test(run) && /[A-Z]/.test(run)) {
      kept += text.slice(copiedUpTo, start) + OMITTED;
      copiedUpTo = end;
    }
    sample = end;
  }
  return kept + text.slice(copiedUpTo);
}
