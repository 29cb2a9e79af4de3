import { titleOf } from '../conversations/titles';
import type { WalkEffects } from '../conversations/ledger';
import { isDeleted } from '../conversations/tombstones';
import type { Memory } from '../memory/memory';
import type { Chip, Footprint } from '../protocol/walks';

export function noEffects(): WalkEffects {
  return { created: [], updated: [], protected: [] };
}

/** Merges two sets of effects. A note counts once, and one that was created and then updated counts as created. */
export function addEffects(a: WalkEffects, b: WalkEffects): WalkEffects {
  const union = (kind: keyof WalkEffects) => [...new Set([...a[kind], ...b[kind]])];
  const created = union('created');
  return { created, updated: union('updated').filter((id) => !created.includes(id)), protected: union('protected') };
}

export function hasEffects(effects: WalkEffects): boolean {
  return Object.values(effects).some((ids) => ids.length > 0);
}

export function countsOf(effects: WalkEffects): Record<keyof WalkEffects, number> {
  return { created: effects.created.length, updated: effects.updated.length, protected: effects.protected.length };
}

/** Turns note ids into names. Notes that have since been forgotten are left out. */
export function footprintOf({ store }: Memory, effects: WalkEffects): Footprint {
  const names = (ids: string[]) =>
    ids.flatMap((id) =>
      store.all<{ name: string }>('SELECT name FROM notes WHERE id = ?', [id]).map(({ name }) => name),
    );
  return { created: names(effects.created), updated: names(effects.updated), protected: names(effects.protected) };
}

export function conversationLabel({ store, catalogue }: Memory, key: string): Chip['conversation'] {
  const conversation = catalogue.get(key);
  return conversation
    ? { id: conversation.id, title: titleOf(conversation), source: conversation.source }
    : {
        id: key,
        title: isDeleted(store, key) ? 'A deleted conversation' : 'A conversation on another machine',
        source: '',
      };
}

/** The latest walks that left a footprint, newest first. */
export function recentWalks(memory: Memory, limit: number): Chip[] {
  return memory.ledger.recentWalks(limit).map(({ id, conversation, message, at, distiller, effects, bill }) => ({
    id,
    project: memory.id,
    conversation: conversationLabel(memory, conversation),
    message,
    at,
    distiller,
    footprint: footprintOf(memory, effects),
    bill,
  }));
}
