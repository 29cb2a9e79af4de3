import { join } from 'node:path';
import * as z from 'zod';
import type { Memory } from '../../memory/memory';
import { writeHookFile } from '../../connect/hook-files';
import { describeFootprint, plural } from '../../wording/format';
import type { Note } from '../../protocol/notes';
import { openingLine } from '../../text/shorten';
import { readJson } from '../../system/json';
import { addEffects, footprintOf, noEffects } from '../../walker/footprint';
import { takeRecheckNotice } from '../../walker/recheck-notice';
import { takeMissedOffer } from '../../walker/reread/missed-turns';
import { describeFailure, withFix } from '../../wording/fixes';
import type { DistillerSeats } from '../../walker/distiller-seats';
import { unresolvedNotices } from '../../walker/notices';

const NAMES_SHOWN = 5;
const TITLE_CHARS = 40;
const RECENT_WALKS = 20;
const CONVERSATIONS_KEPT = 200;

/** For each conversation, the last walk and the error codes that the user has been shown. */
const Reported = z.record(z.string(), z.object({ walk: z.string(), codes: z.array(z.string()) }));
type Reported = z.infer<typeof Reported>;

/** An episode's name says nothing, so its title goes with it. */
export function describeRecall(notes: readonly Pick<Note, 'name' | 'kind' | 'description'>[]): string {
  const names = notes.map(({ name, kind, description }) =>
    kind === 'episode' ? `${name} ("${openingLine(description, TITLE_CHARS)}")` : name,
  );
  return `Waymark recalled ${plural(names.length, 'note')}: ${formatNames(names)}`;
}

function formatNames(names: readonly string[]): string {
  const more = names.length - NAMES_SHOWN;
  return names.slice(0, NAMES_SHOWN).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

/**
 * Tells the user what the walker has done since a conversation's last hook. No hook waits for a walk, so the next one
 * reports it.
 */
export class WalkNotices {
  private readonly file: string;
  private reported?: Reported;

  constructor(
    home: string,
    private readonly seats: DistillerSeats,
  ) {
    this.file = join(home, 'hooks', 'told.json');
  }

  /**
   * Returns the lines that have not been shown yet. At a conversation's start, they include other conversations'
   * failures.
   */
  take(memory: Memory, conversation: string, isStart: boolean): string[] {
    const upgrade = [...takeRecheckNotice(memory.store), ...takeMissedOffer(memory.store)];
    return [...upgrade.map(describeFailure), ...this.takeWalks(memory, conversation, isStart)];
  }

  private takeWalks(memory: Memory, conversation: string, isStart: boolean): string[] {
    const all = (this.reported ??= readJson(this.file, Reported) ?? {});
    const reported = all[conversation] ?? { walk: '', codes: [] };
    const walks = memory.ledger
      .recentWalks(RECENT_WALKS)
      .filter((walk) => walk.conversation === conversation && walk.run === undefined && walk.id > reported.walk);
    const unresolved = unresolvedNotices(memory, this.seats, isStart ? undefined : conversation);
    const failures = unresolved.filter(({ code }) => !reported.codes.includes(code));
    if (walks.length + failures.length === 0) return [];

    const updated = {
      walk: walks[0]?.id ?? reported.walk,
      codes: [...reported.codes, ...failures.map(({ code }) => code)],
    };
    const others = Object.entries(all).filter(([key]) => key !== conversation);
    this.reported = Object.fromEntries([...others.slice(1 - CONVERSATIONS_KEPT), [conversation, updated]]);
    writeHookFile(this.file, JSON.stringify(this.reported));

    const footprint = footprintOf(memory, walks.map(({ effects }) => effects).reduce(addEffects, noEffects()));
    const names = [...new Set(Object.values(footprint).flat())];
    return [
      ...(names.length > 0 ? [`Waymark filed ${describeFootprint(footprint)}: ${formatNames(names)}`] : []),
      ...failures.map(({ message, fix }) => `Waymark could not file some turns. ${withFix(message, fix)}`),
    ];
  }
}
