import type { CheckedParams, Result } from '../../protocol/methods';
import { TranscriptDraft } from '../../transcripts/draft';
import type { Transcript } from '../../transcripts/transcript';
import type { Services } from '../services';

/** The editor waits two seconds for a message to be stored, and then calls the model. */
const CHECKPOINT_MS = 1900;

type Turn = CheckedParams<'chat/store'>;

export async function storeTurn(services: Services, turn: Turn): Promise<Result<'chat/store'>> {
  const { targets, switches, memories, settings, live } = services;
  const off = switches.offReason(await targets.place(turn.target));
  if (off) return { off };
  const { address } = await targets.forIngest(turn.target);
  const transcript = transcriptOf(turn, new Set(settings.get('walk.tools', address.id)));
  if (transcript) {
    await memories.use(address, (memory) => live.report(memory, transcript, { model: turn.model, forced: false }));
  }
  if (turn.reply === undefined && turn.target.db === undefined) {
    await services.checkpoints.before({
      project: address.id,
      cwd: turn.target.cwd,
      conversation: `waymark:${turn.conversation}`,
      message: { id: turn.turn },
      expiresAt: Date.parse(turn.at) + CHECKPOINT_MS,
    });
  }
  return {};
}

/** The person's message has the same key and date each time that it is sent, so it is stored once. */
function transcriptOf(turn: Turn, shownTools: ReadonlySet<string>): Transcript | undefined {
  const draft = new TranscriptDraft('waymark', shownTools);
  draft.cwd = turn.target.cwd;
  const stamp = (id: string, at: string) => ({ id, identity: [turn.conversation, id], at });
  draft.say('user', turn.prompt, stamp(turn.turn, turn.at));
  const endedAt = new Date().toISOString();
  for (const [index, step] of (turn.reply ?? []).entries()) {
    const id = `${turn.turn}.${index + 1}`;
    if ('text' in step) draft.say('assistant', step.text, stamp(id, endedAt));
    else {
      draft.call(step.tool, step.input, stamp(id, endedAt));
      draft.settle(id, step.ok);
    }
  }
  draft.replying = turn.reply === undefined;
  return draft.finish(turn.conversation);
}
