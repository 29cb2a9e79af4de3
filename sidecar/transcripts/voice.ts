import type { Span, Voice } from '../protocol/voices';
import { classify } from './voices/classify';

export type { Span, Voice };

/** A stretch of a message's text in one voice. The runs of a message cover its text, in order. */
export interface VoiceRun {
  voice: Voice;
  length: number;
}

interface VoicedMessage {
  role: 'user' | 'assistant' | 'tool';
  text: string;
  voices?: VoiceRun[];
}

/** A message's text, cut where its voice changes. One that was stored without voices is classified as it is read. */
export function spansOf({ role, text, voices }: VoicedMessage): Span[] {
  if (role !== 'user') return [{ voice: 'assistant', text }];
  if (!voices) return classify(text);
  let end = 0;
  return voices.map(({ voice, length }) => ({
    voice,
    text: text.slice(end, (end += length)),
  }));
}

/** A copy of a message with each span's text changed. Use it for any edit, so that the voices stay in place. */
export function mapSpans<M extends VoicedMessage>(message: M, change: (span: Span) => string): M {
  const spans = spansOf(message).map((span) => ({ ...span, text: change(span) }));
  const text = spans.map((span) => span.text).join('');
  if (message.role !== 'user') return { ...message, text };
  return { ...message, text, voices: spans.map((span) => ({ voice: span.voice, length: span.text.length })) };
}

/** The text and voices of a `user` message made of these spans. A message that is all the person's own needs no voices. */
export function joinSpans(spans: readonly Span[]): { text: string; voices?: VoiceRun[] } {
  const text = spans.map((span) => span.text).join('');
  if (spans.every(({ voice }) => voice === 'own')) return { text };
  return { text, voices: spans.map((span) => ({ voice: span.voice, length: span.text.length })) };
}

/** The words that a message is about, for a title or a query: what the person typed, else approved, else pasted. */
export function leadingWords(message: VoicedMessage): string {
  const spans = spansOf(message);
  const inVoice = (wanted: Voice) =>
    spans.flatMap(({ voice, text }) => (voice === wanted ? text.trim() : [])).join('\n');
  return inVoice('own') || inVoice('approved') || inVoice('pasted');
}

/** In a terminal agent, a backslash and Enter start a new line, and the backslash may be kept. A Windows path keeps its own. */
export function withoutBreakMarks(typed: string): string {
  return typed.replace(/(?<!\S)([^\s\\]*)\\$/gm, '$1');
}

/** A prompt without what a program put around it, to search with. One that is all a program's is left whole. */
export function withoutWrappers(text: string): string {
  const kept = classify(text).filter(({ voice }) => voice !== 'program');
  return joinSpans(kept).text.trim() || text;
}

/** The spans for a client to show. Undefined when the message is all the person's own, or not a `user` message. */
export function spansToShow(message: VoicedMessage): Span[] | undefined {
  const spans = message.role === 'user' ? spansOf(message) : [];
  return spans.every(({ voice }) => voice === 'own')
    ? undefined
    : spans.map(({ voice, text }) => ({ voice, text: text.trim() })).filter(({ text }) => text !== '');
}

/** Whether a program wrote all of a `user` message, so that no person took part in its turn. */
export function isProgramPrompt(message: VoicedMessage): boolean {
  const { role, text, voices } = message;
  // Without recorded voices only a wrapper shows a program, and most messages can skip the classifier.
  if (role !== 'user' || !(voices ? text : text.includes('<'))) return false;
  return spansOf(message).every(({ voice }) => voice === 'program');
}
