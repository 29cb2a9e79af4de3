import { barePastes, creditedOrders } from './bare-pastes';
import { enclosedLines, type ForeignStretch, quotedSentences } from './enclosures';
import { type MessageLine, messageLines } from './lines';
import { WEIGHS_AN_ORDER } from './wording';
import type { Span, Voice } from '../../protocol/voices';

/** How an agent opens a fresh context with the plan that the person has just approved. */
const PLAN_LEAD =
  /^(?:Implement the following plan|PLEASE IMPLEMENT THIS PLAN):\n+(?=#|[^]*\nIf you need specific details from before exiting plan mode)|^A previous agent produced the plan below to accomplish .*\n+/;
const PLAN_TRAILER = /\n+If you need specific details from before exiting plan mode/;
const PLAN_COMMENT = /\n+User feedback on this plan: /;
/** Some hosts wrap everything that they send, the person's words included. */
const PERSONS_ELEMENT = /(?<=^|\n)<(user[-_]?(?:query|request|message|input|prompt)|task|feedback|answer)>/gi;
/** Scripts use these names too, so they are the person's only beside the context that an editor's agent adds. */
const GENERAL_NAME = /^(?:task|feedback|answer)$/i;
const EDITOR_CONTEXT = '<environment_details>';

/** Cuts what arrived as a person's message into their own words, their pastes, and what a program put around them. */
export function classify(message: string): Span[] {
  const spans: Span[] = [];
  for (const { voice, text } of planSpans(message) ?? hostedSpans(message) ?? typedSpans(message)) {
    const previous = spans.at(-1);
    if (previous && (previous.voice === voice || text.trim() === '')) previous.text += text;
    else if (text !== '') spans.push({ voice, text });
  }
  return spans;
}

function planSpans(message: string): Span[] | undefined {
  const lead = PLAN_LEAD.exec(message)?.[0];
  if (!lead) return undefined;
  const comment = PLAN_COMMENT.exec(message);
  const commentAt = comment ? comment.index + comment[0].length : message.length;
  const planEnd = Math.min(PLAN_TRAILER.exec(message)?.index ?? Infinity, comment?.index ?? message.length);
  return [
    { voice: 'program', text: lead },
    { voice: 'approved', text: message.slice(lead.length, planEnd) },
    { voice: 'program', text: message.slice(planEnd, commentAt) },
    ...typedSpans(message.slice(commentAt)),
  ];
}

function hostedSpans(message: string): Span[] | undefined {
  const inEditor = message.includes(EDITOR_CONTEXT);
  const opening = Array.from(message.matchAll(PERSONS_ELEMENT)).find(
    ([, name = '']) => inEditor || !GENERAL_NAME.test(name),
  );
  if (!opening) return undefined;
  const start = opening.index + opening[0].length;
  const closing = `</${opening[1] ?? ''}>`;
  const end = message.lastIndexOf(closing);
  if (end < start) return undefined;
  // With anything but wrappers around it, this is someone quoting a message.
  const around = [message.slice(0, opening.index), message.slice(end + closing.length)].flatMap(typedSpans);
  if (around.some(({ voice, text }) => voice !== 'program' && text.trim())) return undefined;
  return [
    { voice: 'program', text: message.slice(0, start) },
    ...typedSpans(message.slice(start, end)),
    { voice: 'program', text: message.slice(end) },
  ];
}

function typedSpans(message: string): Span[] {
  const all = messageLines(message);
  const enclosed = enclosedLines(all);
  const lines: MessageLine[] = [];
  const beforeEnclosure = new Set<MessageLine>();
  let next = 0;
  for (const line of all) {
    while ((enclosed[next]?.end ?? Infinity) <= line.start) next++;
    const start = enclosed[next]?.start ?? Infinity;
    if (start > line.start) lines.push(line);
    const previous = lines.at(-1);
    if (previous && start < line.end) beforeEnclosure.add(previous);
  }
  const weighs = lines.some(({ text }) => WEIGHS_AN_ORDER.test(text));
  const inline = [...lines.flatMap(quotedSentences), ...lines.flatMap((line) => creditedOrders(line, weighs))];
  return cut(message, [...enclosed, ...barePastes(lines, beforeEnclosure), ...inline]);
}

/** Where stretches overlap, the one that starts first holds. */
function cut(message: string, stretches: ForeignStretch[]): Span[] {
  const spans: Span[] = [];
  let done = 0;
  const take = (voice: Voice, end: number) => {
    if (end > done) spans.push({ voice, text: message.slice(done, (done = end)) });
  };
  for (const { start, end, voice } of stretches.sort((a, b) => a.start - b.start)) {
    take(message.slice(done, start).trim() ? 'own' : voice, start);
    take(voice, end);
  }
  take('own', message.length);
  return spans;
}
