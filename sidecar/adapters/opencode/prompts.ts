/** Whose words the parts of a user message are. */
import { type JsonObject, asObject, nonEmptyString, objectsIn } from '../../transcripts/json';
import type { Span } from '../../transcripts/voice';
import { commandBehind, type Templates } from './commands';

/** `opencode run` puts quotes around an argument that has a space, and adds what was piped in on the next line. */
const RUN_ARGUMENT = /^"([^]*?)(?<!\\)"/;

/** A session that `opencode run` or a GitHub workflow began is denied the question tool, since nobody could answer. */
export function isScripted(session: JsonObject): boolean {
  return objectsIn(session.permission).some(({ permission, action }) => permission === 'question' && action === 'deny');
}

/** Empty for a message that OpenCode or a plugin wrote. Attached files and other synthetic parts are left out. */
export function promptSpans(parts: readonly JsonObject[], scripted: boolean, templates: Templates = []): Span[] {
  return parts.flatMap((part) => {
    if (part.type === 'subtask') return commandSpans(nonEmptyString(part.command) ?? 'task', '');
    const text = part.type === 'text' && !part.synthetic && !part.ignored && nonEmptyString(part.text);
    if (!text) return [];
    const { command, words } = commandBehind(text, asObject(part.metadata), templates) ?? {};
    if (command !== undefined) return commandSpans(command, (scripted && runArgument(words ?? '')?.typed) || words);
    const { typed = text, piped = '' } = (scripted && runArgument(text)) || {};
    return [
      { voice: 'own', text: typed } as const,
      ...(piped.trim() ? [{ voice: 'pasted', text: piped } as const] : []),
    ];
  });
}

function commandSpans(command: string, words = ''): Span[] {
  return [
    words.trim() ? { voice: 'own', text: `/${command} ${words.trim()}` } : { voice: 'program', text: `/${command}` },
  ];
}

function runArgument(text: string): { typed: string; piped: string } | undefined {
  const [quoted, argument] = RUN_ARGUMENT.exec(text) ?? [];
  const piped = text.slice(quoted?.length);
  if (argument === undefined || /^[^\n]/.test(piped)) return undefined;
  return { typed: argument.replaceAll('\\"', '"'), piped };
}
