/** A message's lines, and what the shape of one says about who wrote it. */

export interface MessageLine {
  /** Where it starts and ends in the message, its line break included. */
  start: number;
  end: number;
  raw: string;
  /** Trimmed, and without the middle of a very long line, so that no pattern can be slow. */
  text: string;
  opensParagraph: boolean;
}

const JUDGED_CHARS = 1200;

/** The lines that are not blank. */
export function messageLines(message: string): MessageLine[] {
  const lines: MessageLine[] = [];
  let end = 0;
  let opensParagraph = true;
  for (const raw of message.split('\n')) {
    const start = end;
    end += raw.length + 1;
    // Claude Code keeps the backslash with which a new line is typed.
    const whole = raw.trim().replace(/\\$/, '');
    const half = JUDGED_CHARS / 2;
    const text = whole.length > JUDGED_CHARS ? `${whole.slice(0, half)} ${whole.slice(-half)}` : whole;
    if (text) lines.push({ start, end, raw, text, opensParagraph });
    opensParagraph = !text;
  }
  return lines;
}

export const LIST_ITEM = /^(?:[-*+•–]\s|・|\(?(?:\d{1,2}|[a-z])[.)]\s|\d{1,2}[.)．、]\D)/;
export const HEADING = /^#{1,6} \S|^\*\*[^*]{2,60}\*\*:?$/;
export const DIVIDER = /^(?:[-=_*~#] ?){3,}$/;

const OUTPUT_SHAPES = [
  /^\[?\d{2,4}[-/]\d\d[-/]\d{2,4}[T ]\d\d:\d\d|^\[?\d\d:\d\d:\d\d/, // a timestamp
  /^\[?(?:TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|FATAL|FAIL(?:ED)?|PASS)(?:\]|:? )|^\[[\w:. -]{2,30}\] \S/, // a log level
  /^(?:npm|yarn|pnpm) (?:ERR!|WARN|warn|error|notice)|^(?:error|warning|fatal|hint|remote|help)(?:\[\w+\])?: /,
  /^[\w.]*(?:Error|Exception|Warning)(?::|$)|^Traceback |^at \S.*(?:\)|:\d+)$|^File ".*", line \d/, // a stack trace
  /^\S*\.\w{1,5}(?::\d+|\(\d+,\d+\))[: ]\S* ?(?:error|warning|[A-Z-])/, // a compiler's complaint
  /^(?:\$|❯|➜|>>>|PS [A-Z]:\S*|\S+@\S+:\S*[$#]) /, // a shell's prompt
  /[\u2500-\u259f]{2}|^[\u2500-\u259f|✓✔✗✕●]/, // a table or a test's result
  /^(?:diff --git |@@ -\d|[-+]{3} [ab]\/|commit [\da-f]{40})/,
  /^(?:\/\/|\/\*|#!|<!--|[{}[\]][\s,;){]*$|\{"|"[\w-]+": )|\{$|\);$/, // code or data
  /^(?:import .* from ['"]|from \S+ import |(?:const|let|var) \w+ = |(?:def|function|class) \w+[(:])/,
];

/** Whether a program printed the line, or it is code. */
export const isOutput = (text: string) => OUTPUT_SHAPES.some((shape) => shape.test(text));

const DOCUMENT_SHAPES = [
  /^\**(?:from|to|cc|re|fwd?|sent|subject|title|author|reporter|assignees?|labels|de|von|betreff|objet|asunto|件名|主题)\**[:：]\**\s*\S/i,
  /^Q: .*\?$/,
  /^On .{6,120} wrote:$|^[-= ]*(?:begin|start of|forwarded message|original message)\b.{0,40}[-=:]$/i,
  /^\[?\d\d?:\d\d(?: ?[AP]M)?\]? ?<?@?\p{L}[\p{L} .]{0,30}[:>]|^\[\d[\d/., :]{8,22}(?:[AP]M)?\] [\p{L} ]{2,30}:/iu, // a chat's line
  /^@?\p{L}[\p{L}\d ._-]{1,30}\s[[(—-]?\s?(?:(?:Today|Yesterday) at )?\d\d?:\d\d(?: ?[AP]M)?[\])]?(?::|$)(?<!\b(?:at|by|to|until|before|after) [\d:]+(?: ?[AP]M)?:?)/u,
  /^\**(?:user|assistant|human|ai|system|chatgpt|customer)(?: said)?\**:/i,
  /^\[?!\[[^\]]*\]\(|©|^\[(?:bug|feature|[A-Z]{2,8}-\d+)\]|^[A-Z]{2,8}-\d{2,}: |^(?:Issue|Bug|Ticket) #?\d+: /, // a badge or a tracker's title
];

/** Whether the line is part of the frame of an e-mail, a chat, a ticket or a page. */
export const framesDocument = (text: string) => DOCUMENT_SHAPES.some((shape) => shape.test(text));

const SPEAKER = /^(?:<@?([\p{L}\d_.-]{2,20})>|@?(\p{L}[\p{L}\d_.-]{1,20}(?: \p{Lu}\p{L}{1,20})?)[:：]) ?\S/u;
const LABEL =
  /^(?:note|rules?|also|todo|important|goal|task|context|tests?|testing|style|naming|commits?|branch\w*|stack|db|database|\w+end|api|ui|lint\w*|format\w*|docs|example|reason|why|fix|bug|problem|decision|constraints?|reminder|preference|convention|ps|btw|do|https?|always|never|remember|first|second|then|before|after|code|errors?|logging|imports?|deploy\w*|ci|git|language|package manager)$/i;

/** Whether these lines open with people taking turns, as in "ana: is it down?", "bo: yes". */
export function opensDialogue(lines: readonly MessageLine[]): boolean {
  const names = lines.map(({ text }) => {
    const [, bracketed, plain] = SPEAKER.exec(text) ?? [];
    const name = bracketed ?? plain;
    return name && !LABEL.test(name) && text.split(' ').length > 2 ? name : undefined;
  });
  return names[0] !== undefined && names[1] !== undefined && names[0] !== names[1];
}
