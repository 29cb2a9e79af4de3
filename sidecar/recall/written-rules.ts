/** Compares the rules in a worktree's AGENTS.md and CLAUDE.md with the notes that they were written from. */
import { join } from 'node:path';
import { findNote, versionsOf } from '../notes/note-storage';
import { handleOf } from '../notes/note-text';
import { nameHash, tombstonesOf } from '../notes/tombstones';
import { RULE_FILES, type RuleFile } from '../protocol/kinds';
import type { Hit } from '../protocol/recall';
import type { OutdatedRule } from '../protocol/rules';
import type { Store } from '../store/store';
import { ruleLine } from '../text/rule-section';
import { writtenRules } from './agent-instruction-files';

export interface WrittenRule {
  file: RuleFile;
  /** The note's handle. */
  name: string;
  line: string;
}

export function rulesWrittenIn(root: string): WrittenRule[] {
  return RULE_FILES.flatMap((file) =>
    [...writtenRules(join(root, file))].map(([name, line]) => ({ file, name, line })),
  );
}

/**
 * Whether a line has fallen behind its note. The file is shared, so a line that no version here ever had is somebody's
 * own: a teammate's rule, or an edit by hand. `stores` has the project's first.
 */
export function outdatedBy(stores: readonly Store[], { name, line }: Omit<WrittenRule, 'file'>) {
  const found = stores.flatMap((store) => {
    const note = findNote(store, name);
    return note ? { note, lines: versionsOf(store, note.id, { withdrawn: true }).map(ruleLine) } : [];
  });
  const active = found.filter(({ note }) => note.state === 'active');
  if (active.some(({ note }) => ruleLine(note) === line)) return undefined;
  if (found.some(({ lines }) => lines.includes(line))) return active[0] ? { current: active[0].note } : {};
  const forgotten = found.length === 0 && stores.some((store) => tombstonesOf(store, nameHash(name)).length > 0);
  return forgotten ? {} : undefined;
}

export function outdatedRules(stores: readonly Store[], written: readonly WrittenRule[]): OutdatedRule[] {
  return written.flatMap(({ file, name, line }) => {
    const outdated = outdatedBy(stores, { name, line });
    return outdated ? { file, name, cause: outdated.current ? 'changed' : 'gone' } : [];
  });
}

/** Returns a function that marks a hit whose old wording an agent may still read in a file. */
export function replacedWordingFinder(stores: readonly Store[], root: string | undefined): (hit: Hit) => Hit {
  let written: WrittenRule[] | undefined;
  return (hit) => {
    written ??= root === undefined ? [] : rulesWrittenIn(root);
    if (written.length === 0) return hit;
    const [handle, line] = [handleOf(hit.name), ruleLine(hit)];
    const old = written.find(
      (one) => one.name === handle && one.line !== line && outdatedBy(stores, one)?.current?.version === hit.version,
    );
    return old ? { ...hit, replacesIn: old.file } : hit;
  };
}
