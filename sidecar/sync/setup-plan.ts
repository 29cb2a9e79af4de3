import type { Core } from '../core/core';
import type { StoreAddress } from '../memory/memories';
import { countNotes } from '../notes/note-storage';
import type { CheckedParams } from '../protocol/methods';
import type { SetupPlan } from '../protocol/sync';
import type { LinkedServers } from './linked-servers';

/** What a setup with these choices would upload, from local state alone. */
export async function planSetup(
  core: Core,
  servers: LinkedServers,
  choices: CheckedParams<'sync/plan'>,
): Promise<SetupPlan> {
  const { memories, projects, settings, switches } = core;
  const { syncSwitches, personal } = servers;
  const memory = choices.memory ?? (!personal || settings.get('sync.memory'));
  const backup = choices.backup ?? settings.get('sync.backup');
  const overridden = choices.overriding && (await projects.find(choices.overriding));
  const plan: SetupPlan = { localOnly: syncSwitches.localOnly, memory, backup, going: [], staying: [] };
  // A store that cannot be opened is listed all the same, since it would go once it is mended.
  const notesIn = (address: StoreAddress) =>
    memories.useExisting([address], ([open]) => (open ? countNotes(open.store) : 0)).catch(() => 0);

  if (memory && switches.consent() !== false)
    plan.going.push({ name: 'User scope', notes: await notesIn(memories.ofUser()), memory, backup: false });
  for (const { id, name, folders, on } of projects.list()) {
    const chosen = id === overridden?.project ? choices : {};
    const own = {
      memory: chosen.memory ?? syncSwitches.overrideOf('sync.memory', id) ?? memory,
      backup: chosen.backup ?? syncSwitches.overrideOf('sync.backup', id) ?? backup,
    };
    if (on && (own.memory || own.backup))
      plan.going.push({ name, folder: folders[0], notes: await notesIn(memories.ofProject(id)), ...own });
    else plan.staying.push(name);
  }
  return plan;
}
