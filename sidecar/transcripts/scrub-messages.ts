/** Scrubs messages that an earlier release stored, whose scrubber let more through. */
import { KnownSecrets } from '../text/known-secrets';
import type { Message, ToolCall, Transcript } from './transcript';
import { mapSpans } from './voice';

/** A copy of a call with each of its texts changed. */
export function mapCallTexts(call: ToolCall, change: (text: string) => string): ToolCall {
  const changed = { ...call };
  for (const field of ['command', 'shown', 'error'] as const) {
    const text = call[field];
    if (text !== undefined) changed[field] = change(text);
  }
  if (call.paths) changed.paths = call.paths.map((path) => change(path));
  return changed;
}

export function learnFrom(messages: Iterable<Message>, known: KnownSecrets): void {
  for (const { text, call } of messages) {
    known.learn(text);
    if (call) mapCallTexts(call, (part) => known.learn(part));
  }
}

export function scrubMessage<M extends Message>(message: M, known: KnownSecrets): M {
  if (message.call) return { ...message, call: mapCallTexts(message.call, (text) => known.scrub(text)) };
  const text = known.scrub(message.text);
  if (text === message.text) return message;
  if (!message.voices) return { ...message, text };
  const byVoice = mapSpans(message, (span) => known.scrub(span.text));
  // A secret that runs from one voice into the next shows only in the whole text.
  return byVoice.text === text ? byVoice : { ...message, text, voices: undefined };
}

export function scrubTranscript(transcript: Transcript): Transcript {
  const known = new KnownSecrets();
  learnFrom(transcript.messages, known);
  const messages = transcript.messages.map((message) => scrubMessage(message, known));
  return { ...transcript, title: known.scrubExcerpt(transcript.title), messages };
}
