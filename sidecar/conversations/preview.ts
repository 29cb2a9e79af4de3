import { compareText } from '../text/compare';
import type { ConversationPreview } from '../protocol/conversations';
import { type ByteSource, displayName } from '../transcripts/byte-source';
import { readTranscript } from '../transcripts/read';
import type { Transcript } from '../transcripts/transcript';
import { conversationKeyOf } from './conversation-keys';
import { forEachTranscript, orNothingRead } from './named-paths';
import { spansToShow } from '../transcripts/voice';

/** What the walker would see in some files and folders, with nothing stored. A message that forks share shows once, in the earliest. */
export async function previewTranscripts(inputs: readonly ByteSource[], signal: AbortSignal) {
  const found: { transcript: Transcript; path?: string }[] = [];
  const named = new Set(inputs.map(displayName));
  const isNamed = (input: ByteSource) => named.has(displayName(input));
  async function read(input: ByteSource): Promise<string[]> {
    const { transcript, warnings } = await readTranscript(input, { signal });
    if (transcript) found.push({ transcript, path: 'path' in input ? input.path : undefined });
    return transcript || !isNamed(input) ? warnings : orNothingRead(warnings, displayName(input));
  }
  const warnings = await forEachTranscript(
    inputs.flatMap((input) => ('path' in input ? input.path : [])),
    (path) => read({ path }),
  );
  for (const input of inputs) if (!('path' in input)) warnings.push(...(await read(input)));

  const lastAt = ({ transcript }: (typeof found)[number]) => transcript.messages.at(-1)?.at ?? '';
  const seen = new Set<string>();
  const conversations = new Map<string, ConversationPreview>();
  for (const { transcript, path } of found.sort((a, b) => compareText(lastAt(a), lastAt(b)))) {
    const { id, source, title, cwd = null } = transcript;
    const messages = transcript.messages.flatMap(({ key, role, id, text, voices, at }) =>
      role === 'tool' || seen.has(key) ? [] : [{ id, role, text, spans: spansToShow({ role, text, voices }), at }],
    );
    for (const { key } of transcript.messages) seen.add(key);
    const key = conversationKeyOf(transcript, path);
    const earlier = conversations.get(key)?.messages ?? [];
    if (messages.length > 0)
      conversations.set(key, { id, source, title, cwd, path, messages: [...earlier, ...messages] });
  }
  return { conversations: [...conversations.values()], warnings };
}
