import { posix } from 'node:path';
import { setImmediate as yieldTurn, setTimeout as sleep } from 'node:timers/promises';
import { Minimatch } from 'minimatch';
import { notesWhere } from '../../notes/note-storage';
import type { Note } from '../../protocol/notes';
import type { Store } from '../../store/store';
import { isFormOf, type CommandWords } from './command-match';
import { triggersOf, type Trigger } from './triggers';

const NOTES_PER_STEP = 250;
const GLOB = /[*?{]/;
/** The key of the triggers that have to be tried one by one. */
const [ANY_ERROR, ANY_GLOB] = ['error', 'glob'];
/** Passes every note that may have a trigger, so that most others need not be read. */
const MAY_HAVE_TRIGGER = `state = 'active' AND (applies IS NOT NULL OR files != '[]' OR body GLOB '*[\`"“/]*' OR body GLOB '*[A-Z][A-Z0-9][A-Z0-9][A-Z0-9_]*')`;

/** An action, in the forms that triggers are compared with. */
export interface ActionTerms {
  commands: readonly CommandWords[];
  /** The commands as they were written. */
  steps: readonly string[];
  /** Relative to the repository. */
  files: readonly string[];
  printedError?: (words: readonly string[]) => boolean;
}

export interface TriggeredNote extends Pick<Note, 'id' | 'date'> {
  trigger: Trigger;
}

type Entry = TriggeredNote & { glob?: Minimatch };

const indexes = new WeakMap<Store, TriggerIndex>();

/** A store's triggers, held in memory and kept up to date, so that a tool call costs a few lookups in a map. */
export class TriggerIndex {
  private readonly byKey = new Map<string, Set<Entry>>();
  private readonly byNote = new Map<string, Entry[]>();
  private readonly pending: Set<string>;
  private reading?: Promise<void>;

  static of(store: Store): TriggerIndex {
    const index = indexes.get(store) ?? new TriggerIndex(store);
    indexes.set(store, index);
    return index;
  }

  private constructor(private readonly store: Store) {
    const [all] = store.all<{ ids: string }>('SELECT json_group_array(id) AS ids FROM notes');
    this.pending = new Set(JSON.parse(all?.ids ?? '[]') as string[]);
    store.onCommit((changes) => {
      for (const { gone, rows } of changes.filter(({ table }) => table === 'notes'))
        for (const [id] of [...gone, ...rows]) if (typeof id === 'string') this.pending.add(id);
    });
  }

  /** Reads the notes that have changed, yielding between steps. Past `waitMs` it returns, and reads on in the background. */
  async ready(waitMs: number): Promise<void> {
    this.step();
    if (this.pending.size === 0) return;
    this.reading ??= this.readRest().finally(() => (this.reading = undefined));
    await Promise.race([this.reading, sleep(Math.max(0, waitMs), undefined, { ref: false })]);
  }

  /** A note appears once for each of its triggers that the action meets. */
  find({ commands, steps, files, printedError }: ActionTerms): TriggeredNote[] {
    const under = (key: string) => [...(this.byKey.get(key) ?? [])];
    const onCommand = (command: CommandWords) =>
      under(`command ${command[0]}`).filter(
        ({ trigger }) =>
          trigger.on === 'command' &&
          isFormOf(command, trigger.words) &&
          (trigger.step === undefined || steps.includes(trigger.step)),
      );
    const onFile = (file: string) => [
      ...[...new Set(file.split('/'))].flatMap((part) => under(`file ${part}`)).filter((one) => covers(one, file)),
      ...under(ANY_GLOB).filter(({ glob }) => glob?.match(file)),
    ];
    const onError = printedError
      ? under(ANY_ERROR).filter(({ trigger }) => trigger.on === 'error' && printedError(trigger.words))
      : [];
    return [...onError, ...commands.flatMap(onCommand), ...files.flatMap(onFile)];
  }

  private async readRest(): Promise<void> {
    while (this.pending.size > 0) {
      await yieldTurn();
      this.step();
    }
  }

  private step(): void {
    const ids: string[] = [];
    for (const id of this.pending) if (ids.push(id) === NOTES_PER_STEP) break;
    if (ids.length === 0) return;
    const condition = `notes.id IN (SELECT value FROM json_each(?)) AND ${MAY_HAVE_TRIGGER}`;
    const notes = notesWhere(this.store, condition, [JSON.stringify(ids)]);
    for (const id of ids) {
      for (const entry of this.byNote.get(id) ?? []) this.byKey.get(keyOf(entry))?.delete(entry);
      this.byNote.delete(id);
      this.pending.delete(id);
    }
    for (const note of notes) this.add(note);
  }

  private add(note: Note): void {
    const entries = triggersOf(note).map((trigger) => ({
      id: note.id,
      date: note.date,
      trigger,
      glob: globOf(trigger),
    }));
    if (entries.length > 0) this.byNote.set(note.id, entries);
    for (const entry of entries) this.byKey.set(keyOf(entry), (this.byKey.get(keyOf(entry)) ?? new Set()).add(entry));
  }
}

function keyOf({ trigger, glob }: Entry): string {
  if (trigger.on === 'error') return ANY_ERROR;
  if (trigger.on === 'command') return `command ${trigger.words[0]}`;
  return glob ? ANY_GLOB : `file ${posix.basename(trigger.path)}`;
}

/** A glob matches at any depth, and covers what is in a folder that it matches. */
function globOf(trigger: Trigger): Minimatch | undefined {
  if (trigger.on !== 'file' || trigger.tie !== 'stated' || !GLOB.test(trigger.path)) return undefined;
  return new Minimatch(`**/${trigger.path}{,/**}`, { dot: true, noext: true, braceExpandMax: 64 });
}

/** A stated path may be a folder, or be given from a package's root. One that a note merely rests on must be exact. */
function covers({ trigger }: Entry, file: string): boolean {
  if (trigger.on !== 'file') return false;
  return trigger.tie === 'stated' ? `/${file}/`.includes(`/${trigger.path}/`) : file === trigger.path;
}
