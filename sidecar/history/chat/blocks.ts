import type { Memory } from '../../memory/memory';
import { noteById, versionsOf } from '../../notes/notes';
import type { EarlierBlock, HandedNote } from '../../protocol/chat';
import type { ProjectInfo } from '../../protocol/projects';
import type { Target } from '../../protocol/table';
import { renderBlock } from '../../recall/block';
import type { Core } from '../../core/core';

/** Each note is given in the version that was handed over, so that a later update changes no earlier request. */
export async function earlierBlocks(
  { targets, memories, projects }: Core,
  target: Target,
  blocks: HandedNote[][],
): Promise<EarlierBlock[]> {
  const named = new Set(blocks.flat().map(({ project }) => project));
  const others = projects.list().filter(({ id, on }) => on && named.has(id));
  const team = await targets.team(target);
  return targets.shelves(target, (own) =>
    memories.useExisting([...team, ...others.map(({ id }) => memories.ofProject(id))], (borrowed) =>
      blocks.map((handed) => {
        const kept = handed.flatMap((one) => asHanded([...own, ...borrowed], one, others) ?? []);
        return {
          block: renderBlock(kept, Infinity).block,
          intact: kept.length === handed.length,
          notes: kept.map(({ pointer, name }) => ({ ...pointer, name })),
        };
      }),
    ),
  );
}

function asHanded(shelves: Memory[], pointer: HandedNote, others: ProjectInfo[]) {
  const project = others.find(({ id }) => id === pointer.project);
  for (const { store } of shelves) {
    const note = noteById(store, pointer.id);
    const version = note && versionsOf(store, note.id).find(({ id }) => id === pointer.version);
    if (version && note.state !== 'rejected') return { ...note, ...version, project, pointer };
  }
  return undefined;
}
