import type * as vscode from 'vscode';
import type { Chip, Footprint } from '../../sidecar/protocol/walks';
import { describeFootprint } from '../../sidecar/wording/format';
import type { Host } from '../host';
import type { Conversation, Conversations } from './conversations';
import { noteLink, remark, showRefusal } from './remarks';
import type { Turn } from './turn';
import { within } from './waiting';

/**
 * What walks come to. An answer is closed before its walk ends, and the editor then takes nothing but follow-ups. So
 * news is a follow-up, which opens as a bare `/recall`. What missed that chance leads the next answer.
 */

const FOLLOWUP_WAIT_MS = 120_000;

export function listenForNews(host: Host, conversations: Conversations): vscode.Disposable[] {
  return [
    host.on('walk/landed', (chip) => {
      const conversation = conversations.find(chip.conversation.id);
      if (!conversation) return;
      conversation.chips.push(chip);
      conversation.refusal = undefined;
      conversation.onNews?.();
    }),
    host.on('walk/notice', (notice) => {
      const conversation = conversations.find(notice.conversation.id);
      if (!conversation) return;
      conversation.refusal = notice;
      conversation.onNews?.();
    }),
  ];
}

export async function followupsFor(conversation: Conversation, signal: AbortSignal): Promise<vscode.ChatFollowup[]> {
  if (!conversation.refusal && conversation.chips.length === 0) {
    await within(FOLLOWUP_WAIT_MS, signal, new Promise<void>((resolve) => (conversation.onNews = resolve)));
  }
  if (signal.aborted) return [];
  const footprint = footprintOf(conversation.chips.splice(0));
  const labels = [
    ...(describeFootprint(footprint) ? [chipLabel(footprint)] : []),
    ...(conversation.refusal ? ['Not filed into memory: see why'] : []),
  ];
  return labels.map((label) => ({ label, command: 'recall', prompt: '' }));
}

/** Shows, once, what the person has not seen. */
export function showNews(turn: Turn): void {
  const { conversation, stream } = turn;
  showFootprint(turn, footprintOf(conversation.chips.splice(0)));
  if (conversation.refusal) showRefusal(stream, conversation.refusal);
  conversation.refusal = undefined;
}

/** The chip and its names. False when there is no footprint, and so nothing to show. */
export function showFootprint({ stream, target }: Turn, footprint: Footprint): boolean {
  if (!describeFootprint(footprint)) return false;
  const listed = (names: string[], mark: string) => names.map((name) => `- ${noteLink({ name, ...target })}: ${mark}`);
  const names = [
    ...listed(footprint.created, 'new'),
    ...listed(footprint.updated, 'updated'),
    ...listed(footprint.protected, 'your own carve, kept as it was'),
  ];
  remark(stream, [`$(bookmark) **${chipLabel(footprint)}**`, '', ...names].join('\n'));
  return true;
}

/** Several walks as one. A note that was created and then changed counts as new. */
export function footprintOf(chips: Chip[]): Footprint {
  const names = (kind: keyof Footprint) => [...new Set(chips.flatMap(({ footprint }) => footprint[kind]))];
  const created = names('created');
  return {
    created,
    updated: names('updated').filter((name) => !created.includes(name)),
    protected: names('protected'),
  };
}

function chipLabel(footprint: Footprint): string {
  const filed = footprint.created.length + footprint.updated.length > 0;
  return `${describeFootprint(footprint)}${filed ? ' → project' : ''}`;
}
