import { isDeleted } from '../../conversations/tombstones';
import { transcriptOf } from './turn-transcript';
import type { Memory } from '../../memory/memory';
import type { CheckedParams, Result } from '../../protocol/methods';
import type { Client } from '../../core/clients';
import type { createCheckpoints } from '../../checkpoints';
import type { Core } from '../../core/core';
import type { History } from '../history';

/** A client that does not hold its edits back may start them two seconds after the message. */
const CHECKPOINT_MS = 1900;

type ChatServices = Core & { history: History; checkpoints: ReturnType<typeof createCheckpoints> };
type StoreTurnParams = CheckedParams<'chat/store'>;

/** Stores a turn of `@waymark` at its start, while it streams and at its end. The start also records a checkpoint. */
export async function storeTurn(
  services: ChatServices,
  turn: StoreTurnParams,
  client: Client,
): Promise<Result<'chat/store'>> {
  const { targets, switches, memories, history } = services;
  await history.openTurns.recovered;
  const off = switches.offReason(await targets.place(turn.target));
  if (off) {
    await history.openTurns.interrupt(turn);
    return { off };
  }
  const { address } = await targets.forIngest(turn.target);
  const conversation = turn.continues ?? `waymark:${turn.conversation}`;
  const saved = await memories.use(address, (memory) => saveTurn(services, memory, conversation, turn, client));
  if (!saved) return { deleted: true };
  if (turn.reply === undefined && !turn.holdsEdits && turn.target.db === undefined) {
    await services.checkpoints.before({
      project: address.id,
      cwd: turn.target.cwd,
      conversation,
      message: { id: turn.turn },
      expiresAt: Date.parse(turn.at) + CHECKPOINT_MS,
    });
  }
  return {};
}

/** False when the conversation has been deleted. */
function saveTurn(
  { settings, live, history }: ChatServices,
  memory: Memory,
  key: string,
  turn: StoreTurnParams,
  client: Client,
): boolean {
  const { store, catalogue } = memory;
  if (isDeleted(store, key)) return false;
  const transcript = transcriptOf(turn, turn.target.cwd, new Set(settings.get('walk.tools', memory.id)));
  if (!transcript) return true;

  const ended = turn.reply !== undefined && !turn.growing;
  if (!ended && catalogue.text)
    history.openTurns.saveProgress(turn, { project: memory.id, conversation: key, transcript }, client);
  if (turn.growing) {
    live.restartQuietTimer(memory.id, key);
    return true;
  }
  const stored = store.transact(() => {
    if (turn.continues === undefined) catalogue.save(transcript);
    else if (!catalogue.appendTurn(key, transcript)) return false;
    catalogue.update(key, 'live', 1);
    if (turn.model !== undefined) catalogue.update(key, 'model', turn.model);
    return true;
  });
  if (ended) history.openTurns.release(turn);
  live.restartQuietTimer(memory.id, key);
  live.wake(memory.id, key);
  return stored;
}
