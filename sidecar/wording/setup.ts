// What setting up tells a person, in the same words for the terminal and the editor.
import type { AgentStatus } from '../protocol/agents';
import { AGENTS, SOURCE_NAMES } from '../protocol/kinds';
import type { Coverage } from '../protocol/projects';
import type { PreviewedConversation, SetupPrice } from '../protocol/setup';
import type { SetupStep } from '../protocol/setup-steps';
import type { SyncStatus } from '../protocol/sync';
import { describePayer, seatInSentence } from './agent-seats';
import { describeBill, listAll, plural } from './format';

export const SETUP_STEP_TITLES: Record<SetupStep, string> = {
  consent: 'Turn memory on',
  found: 'Find your agents and history',
  distiller: 'Choose a distiller',
  preview: 'Preview the notes',
  history: 'Distil your history',
  agents: 'Connect your agents',
  briefing: 'See the briefing',
};

/** The paragraphs that a person agrees to. */
export function describeConsent(home: string, sync?: SyncStatus): string[] {
  const agents = listAll(AGENTS.map((agent) => SOURCE_NAMES[agent]));
  const server = sync && (sync.memory || sync.backup) ? sync.server : null;
  return [
    `Waymark reads this project's conversations with ${agents}. It keeps a copy, without tool output and with credentials scrubbed, and the notes made from it, in ${home}.${server ? ` Sync is set up, so it also goes, encrypted, to ${server.where}.` : ''}`,
    'The built-in extractor sends nothing anywhere. If you choose a model to distil, that model is sent the scrubbed turns and related notes. Recalled notes go to the model that answers you.',
    'Each project has its own switch, and you can forget any note for good.',
  ];
}

/** A name and a finding for each agent that is on this machine or has history here. */
export function listFindings({ agents: history }: Coverage, agents: AgentStatus[]): [name: string, finding: string][] {
  const present = agents.filter(({ found, connected }) => found || connected).map(({ agent }) => agent);
  return [...new Set([...history.map(({ agent }) => agent), ...present])].map((agent) => {
    const held = history.find((one) => one.agent === agent);
    const days = held && [...new Set([held.from, held.to].map((date) => date.slice(0, 10)))].join(' to ');
    const finding = held
      ? `${plural(held.conversations, 'conversation')}, ${days}`
      : 'no conversations in this project';
    return [SOURCE_NAMES[agent], finding];
  });
}

export function describePreviewPrice({ distiller, agent }: SetupPrice, preview: NonNullable<SetupPrice['preview']>) {
  return [
    `This sends ${plural(preview.conversations, 'conversation')}, scrubbed, to ${seatInSentence(distiller)}, and shows the notes.`,
    agent && describePayer(agent),
    `Expected bill: ${describeBill(preview.estimate)}.`,
    'If you go on, the preview is not paid for again.',
  ]
    .filter(Boolean)
    .join(' ');
}

export function describePreviewed({ date, source, title }: PreviewedConversation): string {
  return `${date.slice(0, 10)}, ${SOURCE_NAMES[source]}: ${title}`;
}

/** Accounts for the previewed conversations that gave no note. Undefined if each gave one. */
export function describeEmptyPreviews(conversations: PreviewedConversation[], distiller: string): string | undefined {
  const empty = conversations.filter(({ notes }) => notes.length === 0).length;
  if (empty === 0) return undefined;
  const why = distiller === 'builtin' ? ' The built-in extractor keeps only what you state plainly.' : '';
  return `${plural(empty, empty < conversations.length ? 'other conversation' : 'conversation')} gave no note.${why}`;
}
