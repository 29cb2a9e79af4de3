import { anyOf, has } from './phrases';
import { FENCED, isMachineLine, linesOf, sentencesOf, type Sentence } from './prose';

/** Past this length, a message is taken to be an opening remark and a paste, unless it announces rules. */
const LONGEST_TYPED_CHARS = 1800;
const MACHINE_LINES_IN_A_PASTE = 3;

const DOCUMENT = anyOf(`logs?, errors?, output, trace, docs?, documentation, page, article, post, e-?mail, message,
  readme, issue, ticket, comments?, review, report, diff, patch, snippet, file, text, thread, transcript, prompt,
  guide, changelog, response, reply, answer, notes, contents?`);
const POINTS_AT_PASTE = has(`(?:this|these|the following|here's|here is|here are)(?: \\S+){0,3} ${DOCUMENT},
  pasted?, pasting, copied from, forwarded, see below, summari[sz]e, translate, proofread`);
const REPORTS_SPEECH = has(`says?, said, wrote, writes, reads, sent(?: me| us)?, suggests?, suggested, prints?, shows?,
  told (?:me|us), getting, got, found, from, this, following, like, ${DOCUMENT}`);
const ANNOUNCES_RULES = has(`rules?, conventions?, guidelines?, preferences?, constraints?, decisions?, standards?,
  remember, keep in mind, going forward, from now on, house style, how we work`);
const SOMEONE_ELSES = has(`their, says?, said, wrote, sent, found, pasted?, vendor's, another, other, summari[sz]e`);
const OPENING_TAG = /^<([a-z][\w-]{0,40})(?: [^<>]{0,200})?>/i;

/** Whether a sentence introduces a list of the person's own rules. */
export function announcesRules(text: string): boolean {
  return text.endsWith(':') && ANNOUNCES_RULES.test(text) && !SOMEONE_ELSES.test(text);
}

/** What the person wrote themselves: a message without what they pasted or quoted into it. */
export function ownWords(message: string): Sentence[] {
  const lines = withoutWrapped(linesOf(message));
  const long = lines.reduce((chars, line) => chars + line.length, 0) > LONGEST_TYPED_CHARS;
  const own: string[] = [];
  let pasteExpected = false;
  let listingRules = false;
  let machineLines = 0;
  for (const line of lines) {
    const text = line.trim();
    if (text === FENCED || text.startsWith('>')) pasteExpected = false;
    else if (isMachineLine(line)) machineLines += 1;
    else if (text !== '') {
      listingRules ||= announcesRules(text);
      if (pasteExpected || machineLines >= MACHINE_LINES_IN_A_PASTE) break;
      if (long && own.length > 0 && !listingRules) break;
      const inlinePaste = inlinePasteAt(text);
      if (inlinePaste !== undefined) return sentencesOf([...own, text.slice(0, inlinePaste)]);
      pasteExpected = !announcesRules(text) && introducesPaste(text);
    }
    if (text !== '' || own.length > 0) own.push(line);
  }
  return sentencesOf(own);
}

function introducesPaste(line: string): boolean {
  const ending = line.slice(-120);
  return POINTS_AT_PASTE.test(ending) || (line.endsWith(':') && REPORTS_SPEECH.test(ending));
}

const INLINE_PASTE = new RegExp(
  `\\b${anyOf(`says, said, wrote, reads, (?:this|the following|here's|here is)(?: [^\\s:]{1,30}){0,3} ${DOCUMENT}`)}: (?!["“])`,
  'i',
);

/** Where a paste begins on the very line that introduces it, with no quotation marks to show its end. */
function inlinePasteAt(line: string): number | undefined {
  const lead = INLINE_PASTE.exec(line);
  return lead ? lead.index + lead[0].length : undefined;
}

/** Treats what lies between a pair of tags or triple quotes as a fenced block. */
function withoutWrapped(lines: string[]): string[] {
  const kept: string[] = [];
  let closing: string | undefined;
  for (const line of lines) {
    let rest = line.trim();
    if (closing === undefined) {
      const tag = OPENING_TAG.exec(rest)?.[1];
      closing = tag ? `</${tag}>` : rest.startsWith('"""') ? '"""' : undefined;
      kept.push(closing ? FENCED : line);
      rest = rest.slice(3);
    }
    if (closing !== undefined && rest.includes(closing)) closing = undefined;
  }
  return kept;
}
