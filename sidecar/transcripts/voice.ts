/** Whose words a part of a conversation is. Only the person's `own` and `approved` words can make or change a rule. */
export type Voice = 'own' | 'approved' | 'pasted' | 'program' | 'assistant';

/** A stretch of a message's text in one voice. The runs of a message cover its text, in order. */
export interface VoiceRun {
  voice: Voice;
  length: number;
}

export interface Span {
  voice: Voice;
  text: string;
}

interface VoicedMessage {
  role: 'user' | 'assistant' | 'tool';
  text: string;
  voices?: VoiceRun[];
}

/** A message's text, cut where its voice changes. */
export function spansOf({ role, text, voices }: VoicedMessage): Span[] {
  if (role !== 'user') return [{ voice: 'assistant', text }];
  let end = 0;
  return (voices ?? [{ voice: 'own', length: text.length }]).map(({ voice, length }) => ({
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
