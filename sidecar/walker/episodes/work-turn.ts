import type { DatedMessage } from '../../conversations/catalogue';
import type { ToolCall } from '../../transcripts/transcript';
import { spansOf, type Voice, withoutBreakMarks } from '../../transcripts/voice';
import { isScratchFile } from './changed-files';

/** A turn, sorted into what was asked, done and reported. */
export interface WorkTurn {
  messages: DatedMessage[];
  /** The person's own words. */
  said: string;
  /** Those of them that come before any paste, or else the first after it. */
  opening: string;
  /** A plan or an option that they approved. */
  approved: string;
  pasted: string;
  /** A program's prompt, or its wrapper around the person's. */
  scripted: string;
  calls: ToolCall[];
  /** The project's files that it wrote. */
  edited: string[];
  /** The assistant's last message, unless a tool call came after it. */
  closing: string;
}

export function toWorkTurns(messages: readonly DatedMessage[]): WorkTurn[] {
  const groups: DatedMessage[][] = [];
  for (const message of messages) {
    const open = groups.at(-1);
    if (open && message.role !== 'user') open.push(message);
    else groups.push([message]);
  }
  return groups.map(toWorkTurn);
}

function toWorkTurn(messages: DatedMessage[]): WorkTurn {
  const spans = messages
    .filter(({ role }) => role === 'user')
    .flatMap(spansOf)
    .map((span) => (span.voice === 'own' ? { ...span, text: withoutBreakMarks(span.text) } : span));
  const inVoice = (wanted: Voice) =>
    spans
      .flatMap(({ voice, text }) => (voice === wanted ? text : []))
      .join('\n')
      .trim();
  const calls = messages.flatMap(({ call }) => call ?? []);
  const written = calls.flatMap(({ wrote, paths = [] }) => (wrote ? paths : []));
  // An agent often ticks off its list of tasks after it has reported.
  const last = messages.findLast(({ call }) => !call || call.command !== undefined || call.paths !== undefined);
  return {
    messages,
    said: inVoice('own'),
    opening: spans.find(({ voice, text }) => voice === 'own' && text.trim() !== '')?.text.trim() ?? '',
    approved: inVoice('approved'),
    pasted: inVoice('pasted'),
    scripted: inVoice('program'),
    calls,
    edited: [...new Set(written)].filter((file) => !isScratchFile(file)),
    closing: last?.role === 'assistant' && !last.interrupted ? last.text : '',
  };
}
