import { SOURCE_NAMES } from '../../sidecar/protocol/kinds';
import type { SourceConversation } from '../../sidecar/protocol/library';
import { shownSpans, VOICE_HEADINGS } from '../../sidecar/wording/voices';

/** A conversation as plain text, and the line at which the first turn that a note cites begins. */
export function layOutSource({ title, source, messages }: SourceConversation): { text: string; citedLine?: number } {
  const lines = [
    `${title.replace(/\s+/g, ' ')} (${SOURCE_NAMES[source]})`,
    'This is Waymark’s copy, without tool output and with credentials scrubbed.',
  ];
  let citedLine: number | undefined;
  const spans = messages.flatMap((message) => shownSpans(message).map((span) => ({ ...message, ...span })));
  spans.forEach(({ voice, text, at, cited }, index) => {
    const before = spans[index - 1];
    const opensCitation = cited && !before?.cited;
    if (opensCitation) citedLine ??= lines.length + 1;
    if (opensCitation || voice !== before?.voice) {
      lines.push(
        '',
        `── ${VOICE_HEADINGS[voice]}, ${new Date(at).toLocaleString()}${opensCitation ? ' ── the note came from here' : ''}`,
      );
    }
    for (const line of text.split(/\r\n?|\n/)) lines.push(line);
  });
  return { text: `${lines.join('\n')}\n`, citedLine };
}
