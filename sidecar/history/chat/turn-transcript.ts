import type { ChatStep } from '../../protocol/chat';
import { TranscriptDraft } from '../../transcripts/draft';
import type { Transcript } from '../../transcripts/transcript';

/** A long word at the end of a growing reply may be the first half of a credential, which the scrubber would miss. */
const UNFINISHED_WORD = /[!-~]{12,}$/;
const TAIL_CHARS = 500;

/** A turn of the chat participant, possibly unfinished. */
export interface ChatTurn {
  conversation: string;
  turn: string;
  at: string;
  prompt: string;
  reply?: ChatStep[];
  growing?: boolean;
}

/**
 * The user's message has the same key and date each time that it is sent, so it is stored once. A pending call is
 * written as it should read after a crash: failed, or declined if it waits for the user's approval.
 */
export function transcriptOf(turn: ChatTurn, cwd: string, shownTools: ReadonlySet<string>): Transcript | undefined {
  const draft = new TranscriptDraft('waymark', shownTools);
  draft.cwd = cwd;
  const meta = (id: string, at: string) => ({ id, identity: [turn.conversation, id], at });
  draft.addMessage('user', turn.prompt, meta(turn.turn, turn.at));
  const endedAt = new Date().toISOString();
  const steps = turn.reply ?? [];
  for (const [index, step] of steps.entries()) {
    const id = `${turn.turn}.${index + 1}`;
    if ('text' in step) {
      const cutChars = turn.growing && step === steps.at(-1) ? unfinishedChars(step.text) : 0;
      draft.addMessage('assistant', step.text.slice(0, step.text.length - cutChars), meta(id, endedAt));
      continue;
    }
    draft.addCall(step.tool, step.input, meta(id, endedAt));
    if (step.state === 'asking' || step.state === 'declined') draft.declineCall(id);
    else draft.finishCall(id, step.state === 'running' ? false : step.ok);
  }
  draft.replying = turn.reply === undefined;
  return draft.finish(turn.conversation);
}

function unfinishedChars(text: string): number {
  return UNFINISHED_WORD.exec(text.slice(-TAIL_CHARS))?.[0].length ?? 0;
}
