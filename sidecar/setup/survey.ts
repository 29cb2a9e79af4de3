/** Finds what a project's history holds. Where memory is off, it reads the transcripts and copies nothing. */
import { dirname, join } from 'node:path';
import { isMarkedOff } from '../connect/off-switch';
import type { Conversation } from '../conversations/catalogue';
import { conversationKeyOf } from '../conversations/conversation-keys';
import { coverageOf, type ScanResult } from '../conversations/history-scanner';
import type { Client } from '../core/clients';
import type { Core } from '../core/core';
import type { Memory } from '../memory/memory';
import { withScratchMemory } from '../memory/scratch-memory';
import type { Place } from '../projects/places';
import { failureOf } from '../protocol/errors';
import type { Source } from '../protocol/kinds';
import type { Coverage } from '../protocol/projects';
import { compareText } from '../text/compare';
import { readTranscript } from '../transcripts/read';
import type { Transcript } from '../transcripts/transcript';
import { toSegments, type TurnSegment } from '../walker/turns';
import { loadTurns } from '../walker/walk';
import { withFix } from '../wording/fixes';

export interface SurveyedConversation extends Pick<
  Conversation,
  'key' | 'id' | 'source' | 'title' | 'firstAt' | 'lastAt'
> {
  owed: boolean;
  /** Set for one that was read from its transcript. Any other is in the project's store. */
  turns?: TurnSegment[];
}

export interface Survey {
  coverage: Coverage;
  /** In the order that a run takes them. */
  owed: SurveyedConversation[];
}

/** A store that is removed afterwards. */
export function withThrowawayMemory<T>({ machine, home }: Core, work: (memory: Memory) => Promise<T>): Promise<T> {
  return withScratchMemory(join(dirname(machine.file), 'scratch'), work, { isOff: (id) => isMarkedOff(home, id) });
}

/** Uses the project's store if it has one, and else an empty one that is removed afterwards. */
export function withOwnOrEmptyMemory<T>(core: Core, place: Place, work: (memory: Memory) => Promise<T>): Promise<T> {
  const address = core.memories.ofProject(place.project);
  return place.project && core.memories.exists(address)
    ? core.memories.use(address, work)
    : withThrowawayMemory(core, work);
}

export async function turnsOf({ settings }: Core, memory: Memory, { key, turns }: SurveyedConversation) {
  return turns ?? loadTurns({ memory, conversation: key, tools: settings.get('walk.tools', memory.id) });
}

export function surveyHistory(core: Core, place: Place, client: Client, signal: AbortSignal): Promise<Survey> {
  const { switches, memories, tailer, settings } = core;
  function summarise(memory: Memory, { scan, read }: { scan: ScanResult; read: SurveyedConversation[] }) {
    const owedKeys = memory.ledger.owed();
    const stored = memory.catalogue.all().map((one) => ({ ...one, owed: owedKeys.has(one.key) }));
    const all = [...new Map<string, SurveyedConversation>([...stored, ...read].map((one) => [one.key, one])).values()];
    all.sort((a, b) => compareText(a.lastAt, b.lastAt) || compareText(a.firstAt, b.firstAt) || compareText(a.id, b.id));
    const owed = all.filter((one) => one.owed);
    return {
      coverage: coverageOf({ bySource: () => countBySource(all) }, scan, owed.length),
      owed: settings.get('ingest.order') === 'newest' ? owed.reverse() : owed,
    };
  }

  if (switches.offReason(place))
    return withOwnOrEmptyMemory(core, place, async (memory) =>
      summarise(memory, await readHistory(core, memory, { place, client, signal })),
    );
  return memories.use(memories.ofProject(place.project), async (memory) =>
    summarise(memory, { scan: await tailer.refresh(memory), read: [] }),
  );
}

async function readHistory(
  core: Core,
  memory: Memory,
  { place, client, signal }: { place: Place; client: Client; signal: AbortSignal },
): Promise<{ scan: ScanResult; read: SurveyedConversation[] }> {
  const { paths, scan } = await core.histories.lookAhead(place, client.historyFolders, signal);
  const shownTools = new Set(core.settings.get('walk.tools', place.project));
  const warnings = scan.problems.map(({ message, fix }) => withFix(message, fix));
  // Several files may hold one conversation.
  const transcripts = new Map<string, Transcript>();
  for (const path of paths) {
    try {
      const { transcript, warnings: unread } = await readTranscript({ path }, { shownTools, signal });
      warnings.push(...unread);
      if (!transcript) continue;
      const key = conversationKeyOf(transcript, path);
      const messages = [...(transcripts.get(key)?.messages ?? []), ...transcript.messages];
      transcripts.set(key, { ...transcript, messages: [...new Map(messages.map((one) => [one.key, one])).values()] });
    } catch (error) {
      signal.throwIfAborted();
      const { message, fix } = failureOf(error);
      warnings.push(withFix(message, fix));
    }
  }
  return { scan: { ...scan, warnings }, read: admitted(core, memory, transcripts) };
}

/** What a run could take of some transcripts: nothing that is deleted, private or kept out, in a fork or elsewhere. */
function admitted({ privacy }: Core, memory: Memory, transcripts: Map<string, Transcript>): SurveyedConversation[] {
  const hidden = new Set<string>();
  for (const [key, transcript] of transcripts) {
    // This bars the messages of one that is kept out, which must happen before any fork of it is looked at.
    memory.catalogue.storablePart(transcript);
    if (privacy.isPrivate(key)) for (const message of transcript.messages) hidden.add(message.key);
  }
  const now = new Date().toISOString();
  return [...transcripts].flatMap(([key, transcript]) => {
    const part = memory.catalogue.storablePart(transcript);
    if (!part) return [];
    const messages = part.messages.map((message) => ({ ...message, at: message.at ?? now }));
    const unmarked = memory.ledger.unmarked(messages.map((one) => one.key).filter((one) => !hidden.has(one)));
    const [firstAt, lastAt] = [messages[0]?.at ?? now, messages.at(-1)?.at ?? now];
    const { id, source, title } = part;
    return { key, id, source, title, firstAt, lastAt, owed: unmarked.size > 0, turns: toSegments(messages, unmarked) };
  });
}

/** `conversations` are in the order of their last messages. */
function countBySource(conversations: SurveyedConversation[]): Coverage['agents'] {
  const counts = new Map<Source, Coverage['agents'][number]>();
  for (const { source: agent, firstAt, lastAt } of conversations) {
    const { conversations: before = 0, from = firstAt } = counts.get(agent) ?? {};
    counts.set(agent, { agent, conversations: before + 1, from: from < firstAt ? from : firstAt, to: lastAt });
  }
  return [...counts.values()].sort((a, b) => compareText(a.agent, b.agent));
}
