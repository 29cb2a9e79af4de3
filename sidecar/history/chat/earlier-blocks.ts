import type { Memory } from '../../memory/memory';
import { noteById, versionsOf } from '../../notes/note-storage';
import type { EarlierBlock, DeliveredNoteRef } from '../../protocol/chat';
import type { ProjectInfo } from '../../protocol/projects';
import type { Target } from '../../protocol/method-schema';
import { renderBlock } from '../../recall/block-builder';
import type { Core } from '../../core/core';

/** Renders earlier turns' blocks with the note versions that were sent then, so an update changes no earlier request. */
export async function earlierBlocks(
  { targets, memories, projects }: Core,
  target: Target,
  blocks: DeliveredNoteRef[][],
): Promise<EarlierBlock[]> {
  const projectIds = new Set(blocks.flat().map(({ project }) => project));
  const others = projects.list().filter(({ id, on }) => on && projectIds.has(id));
  const team = await targets.teamAddresses(target);
  return targets.readAllScopes(target, (own) =>
    memories.useExisting([...team, ...others.map(({ id }) => memories.ofProject(id))], (shared) =>
      blocks.map((delivered) => {
        const kept = delivered.flatMap((one) => findDeliveredVersion([...own, ...shared], one, others) ?? []);
        return {
          block: renderBlock(kept, Infinity).block,
          intact: kept.length === delivered.length,
          notes: kept.map(({ ref, name }) => ({ ...ref, name })),
        };
      }),
    ),
  );
}

function findDeliveredVersion(memories: Memory[], ref: DeliveredNoteRef, others: ProjectInfo[]) {
  const project = others.find(({ id }) => id === ref.project);
  for (const { store } of memories) {
    const note = noteById(store, ref.id);
    const version = note && versionsOf(store, note.id).find(({ id }) => id === ref.version);
    if (version && note.state !== 'rejected')
      return { ...note, ...version, project, contradictedBy: ref.contradictedBy, ref };
  }
  return undefined;
}
