/** What the conversations around a checkpoint say about a restore to it. */

import { isAbsolute, resolve } from 'node:path';
import type { DatedMessage } from '../conversations/catalogue';
import type { Memory } from '../memory/memory';
import { pathWithin } from '../notes/file-hashes';
import { canonical } from '../projects/places';
import type { MissedCheckpoint } from '../protocol/checkpoints';
import { allRecords, isFinished, openingOf, pairWithPrompts, type CheckpointRecord } from './checkpoint-records';
import { toGitPath, type GitPath } from './run-git';

export interface SurroundingTurns {
  /** The prompts with no checkpoint, from the previous checkpoint on. Oldest first. */
  missed: MissedCheckpoint[];
  /** The files that agents' tools have written since the checkpoint. */
  written: GitPath[];
}

export async function surroundingTurns(
  { store, catalogue }: Memory,
  goal: CheckpointRecord,
): Promise<SurroundingTurns> {
  const found: SurroundingTurns = { missed: [], written: [] };
  if (goal.conversation === null) return found;
  const records = allRecords(store).filter(({ root, conversation }) => root === goal.root && conversation !== null);
  const previous = records.find((record) => isFinished(record) && record.at < goal.at);
  const recent = records.filter(({ at }) => at >= (previous?.at ?? ''));
  const since = recent.at(-1)?.at ?? goal.at;

  for (const conversation of new Set(recent.flatMap((record) => record.conversation ?? []))) {
    const messages = await catalogue.messages(conversation);
    const own = records.filter((record) => record.conversation === conversation);
    const pairs = pairWithPrompts(own, messages);
    const miss = (at: string, prompt?: DatedMessage) =>
      found.missed.push({ at, opening: prompt && openingOf(prompt), undone: at > goal.at });
    for (const record of own) if (!isFinished(record) && record.at >= since) miss(record.at, pairs.get(record));
    // A prompt whose hook was never answered has no record at all.
    const paired = new Set(pairs.values());
    for (const one of messages) if (one.role === 'user' && one.at > since && !paired.has(one)) miss(one.at, one);

    const [row] = store.all<{ cwd: string | null }>('SELECT cwd FROM conversations WHERE key = ?', [conversation]);
    const cwd = row?.cwd && isAbsolute(row.cwd) ? canonical(row.cwd) : goal.root;
    for (const path of messages.flatMap(({ call, at }) => (call?.wrote && at >= goal.at && call.paths) || [])) {
      const inside = pathWithin(goal.root, resolve(cwd, path));
      if (inside) found.written.push(toGitPath(inside));
    }
  }
  found.missed.sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  return found;
}
