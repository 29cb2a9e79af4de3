import type * as vscode from 'vscode';
import type { Chip, Footprint } from '../../sidecar/protocol/walks';
import { describeFootprint } from '../../sidecar/wording/format';
import type { Host } from '../host';
import type { ChatSession, ChatSessions } from './chat-sessions';
import { noteLink, writeNotice, showWalkFailure } from './notices';
import type { ParticipantTurn } from './participant-turn';
import { withDeadline } from './cancellation';

/**
 * How long to wait for a walk's result. An answer closes before its walk ends, and the editor then accepts only follow-
 * ups, so the result is shown as a follow-up that runs `/recall`. A later result opens the next answer.
 */

const FOLLOWUP_WAIT_MS = 120_000;

export function listenForWalkResults(host: Host, conversations: ChatSessions): vscode.Disposable[] {
  return [
    host.on('walk/landed', (chip) => {
      const conversation = conversations.find(chip.conversation.id);
      if (!conversation) return;
      conversation.unseenChips.push(chip);
      conversation.walkFailure = undefined;
      conversation.onWalkResult?.();
    }),
    host.on('walk/notice', (notice) => {
      const conversation = conversations.find(notice.conversation.id);
      if (!conversation) return;
      conversation.walkFailure = notice;
      conversation.onWalkResult?.();
    }),
  ];
}

export async function followupsFor(conversation: ChatSession, signal: AbortSignal): Promise<vscode.ChatFollowup[]> {
  if (!conversation.walkFailure && conversation.unseenChips.length === 0) {
    await withDeadline(FOLLOWUP_WAIT_MS, signal, new Promise<void>((resolve) => (conversation.onWalkResult = resolve)));
  }
  if (signal.aborted) return [];
  const footprint = mergeFootprints(conversation.unseenChips.splice(0));
  const labels = [
    ...(describeFootprint(footprint) ? [chipLabel(footprint)] : []),
    ...(conversation.walkFailure ? ['Not filed into memory: see why'] : []),
  ];
  return labels.map((label) => ({ label, command: 'recall', prompt: '' }));
}

/** Forgets an unseen walk failure that is no longer among the project's problems. */
export function dropCuredFailure({ host, target, conversation }: ParticipantTurn): void {
  const status = target?.cwd === host.target()?.cwd ? host.status() : undefined;
  if (status?.attention.every(({ code }) => code !== conversation.walkFailure?.code))
    conversation.walkFailure = undefined;
}

/** Shows the walk results and the walk failure that the user has not seen yet, and clears them. */
export function showWalkResults(turn: ParticipantTurn): void {
  const { conversation, stream } = turn;
  showFootprint(turn, mergeFootprints(conversation.unseenChips.splice(0)));
  if (conversation.walkFailure) showWalkFailure(stream, conversation.walkFailure);
  conversation.walkFailure = undefined;
}

/** Lists the notes that a walk touched. Returns false if there are none. */
export function showFootprint({ stream, target }: ParticipantTurn, footprint: Footprint): boolean {
  if (!describeFootprint(footprint)) return false;
  const listed = (names: string[], mark: string) => names.map((name) => `- ${noteLink({ name, ...target })}: ${mark}`);
  const names = [
    ...listed(footprint.created, 'new'),
    ...listed(footprint.updated, 'updated'),
    ...listed(footprint.protected, 'your own carve, kept as it was'),
  ];
  writeNotice(stream, [`$(bookmark) **${chipLabel(footprint)}**`, '', ...names].join('\n'));
  return true;
}

/** Merges the footprints of several walks. A note that was created and then changed counts as new. */
export function mergeFootprints(chips: Chip[]): Footprint {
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
