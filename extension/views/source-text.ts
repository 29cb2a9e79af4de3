import { SOURCE_NAMES } from '../../sidecar/protocol/kinds';
import type { SourceConversation } from '../../sidecar/protocol/library';

/** A conversation as plain text, and the line at which the first turn that a note cites begins. */
export function layOutSource({ title, source, messages }: SourceConversation): { text: string; citedLine?: number } {
  const lines = [
    `${title.replace(/\s+/g, ' ')} (${SOURCE_NAMES[source]})`,
    'This is Waymark’s copy, without tool output and with credentials scrubbed.',
  ];
  let citedLine: number | undefined;
  messages.forEach(({ role, text, at, cited }, index) => {
    const before = messages[index - 1];
    const opensCitation = cited && !before?.cited;
    if (opensCitation) citedLine ??= lines.length + 1;
    if (opensCitation || role !== before?.role) {
      const speaker = role === 'user' ? 'You' : 'Assistant';
      lines.push(
        '',
        `── ${speaker}, ${new Date(at).toLocaleString()}${opensCitation ? ' ── the note came from here' : ''}`,
      );
    }
    for (const line of text.split(/\r\n?|\n/)) lines.push(line);
  });
  return { text: `${lines.join('\n')}\n`, citedLine };
}
