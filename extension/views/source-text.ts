import { SOURCE_NAMES } from '../../sidecar/protocol/kinds';
import type { SourceConversation } from '../../sidecar/protocol/library';

/** A conversation as plain text, and the first and last line of the first run of messages that a note cites. */
export function layOutSource({ title, source, messages }: SourceConversation): {
  text: string;
  cited?: [number, number];
} {
  const lines = [
    `${title.replace(/\s+/g, ' ')} (${SOURCE_NAMES[source]})`,
    'This is Waymark’s copy, without tool output and with credentials scrubbed.',
  ];
  let cited: [number, number] | undefined;
  for (const message of messages) {
    const first = lines.length + 1;
    const speaker = message.role === 'user' ? 'You' : 'Assistant';
    lines.push(
      '',
      `── ${speaker}, ${new Date(message.at).toLocaleString()}${message.cited ? ' ── the note came from here' : ''}`,
    );
    for (const line of message.text.split(/\r\n?|\n/)) lines.push(line);
    if (!message.cited) continue;
    cited ??= [first, first - 2];
    if (cited[1] === first - 2) cited[1] = lines.length - 1;
  }
  return { text: `${lines.join('\n')}\n`, cited };
}
