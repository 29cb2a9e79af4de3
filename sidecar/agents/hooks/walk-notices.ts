import { join } from 'node:path';
import * as z from 'zod';
import type { Memory } from '../../memory/memory';
import { writeHookFile } from '../../connect/hook-files';
import { describeFootprint, plural } from '../../wording/format';
import { readJson } from '../../system/json';
import { addEffects, footprintOf, noEffects } from '../../walker/footprint';
import { standingNotices } from '../../walker/notices';

const NAMES_SHOWN = 5;
const WALKS_LOOKED_AT = 20;
const CONVERSATIONS_KEPT = 200;

/** For each conversation, the last walk that the person was told of, and the causes of the refusals. */
const Told = z.record(z.string(), z.object({ walk: z.string(), codes: z.array(z.string()) }));
type Told = z.infer<typeof Told>;

export function describeRecall(names: readonly string[]): string {
  return `Waymark recalled ${plural(names.length, 'note')}: ${listed(names)}`;
}

function listed(names: readonly string[]): string {
  const more = names.length - NAMES_SHOWN;
  return names.slice(0, NAMES_SHOWN).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

/** What the walker has done since a conversation's last hook. No hook waits for a walk, so the next one reports it. */
export class News {
  private readonly file: string;
  private told?: Told;

  constructor(home: string) {
    this.file = join(home, 'hooks', 'told.json');
  }

  /** Lines for the person, each given once. A conversation that is `opening` hears of any other's refusal too. */
  take(memory: Memory, conversation: string, opening: boolean): string[] {
    const all = (this.told ??= readJson(this.file, Told) ?? {});
    const told = all[conversation] ?? { walk: '', codes: [] };
    const walks = memory.ledger
      .trail(WALKS_LOOKED_AT)
      .filter((walk) => walk.conversation === conversation && walk.run === undefined && walk.id > told.walk);
    const refusals = refusalsIn(memory, conversation, opening).filter(({ code }) => !told.codes.includes(code));
    if (walks.length + refusals.length === 0) return [];

    const now = { walk: walks[0]?.id ?? told.walk, codes: [...told.codes, ...refusals.map(({ code }) => code)] };
    const others = Object.entries(all).filter(([key]) => key !== conversation);
    this.told = Object.fromEntries([...others.slice(1 - CONVERSATIONS_KEPT), [conversation, now]]);
    writeHookFile(this.file, JSON.stringify(this.told));

    const footprint = footprintOf(memory, walks.map(({ effects }) => effects).reduce(addEffects, noEffects()));
    const names = [...new Set(Object.values(footprint).flat())];
    return [
      ...(names.length > 0 ? [`Waymark filed ${describeFootprint(footprint)}: ${listed(names)}`] : []),
      ...refusals.map(({ message }) => `Waymark could not file some turns. ${message}`),
    ];
  }
}

function refusalsIn(memory: Memory, conversation: string, anyConversation: boolean) {
  const standing = memory.store.all<{ conversation: string; code: string; message: string }>(
    'SELECT conversation, code, message FROM notices WHERE standing',
  );
  if (anyConversation && standing.length > 0) return standingNotices(memory);
  return standing.filter((notice) => notice.conversation === conversation);
}
