import { resolve } from 'node:path';
import { Option, type Command } from 'commander';
import { WaymarkError } from '../../../protocol/errors';
import { NOTE_KINDS, type NoteKind } from '../../../protocol/kinds';
import type { Note } from '../../../protocol/notes';
import { describeFailure } from '../../../wording/fixes';
import { describeStep } from '../../../wording/note-changes';
import { action, type CommandContext } from '../action';
import { collectPaths, readText } from '../arguments';
import { describeForgotten, describeNote, noteFlags } from '../views/note-view';
import { columns, formatDay, joinLines } from '../terminal';

interface ListOptions {
  all?: boolean;
  kind?: NoteKind;
  rejected?: boolean;
  stale?: boolean;
  file?: string;
}

const kindOption = (description: string) => new Option('--kind <kind>', description).choices(NOTE_KINDS);

export function addNoteCommands(program: Command): void {
  program
    .command('remember')
    .description('write or edit a note, which the walker will then never overwrite')
    .argument('<name>', 'a short name, such as postgres-version')
    .argument('<text>', 'what to remember, or - to read it from standard input')
    .addOption(kindOption('what sort of note it is (default: fact)'))
    .option('--description <line>', 'a one-line summary (default: the first sentence)')
    .option('--file <path>', 'a file that it rests on, whose change marks it stale; may be repeated', collectPaths)
    .showHelpAfterError('Give a name, then the text in quotes: waymark remember deploy-day "We deploy on Tuesdays."')
    // The text may begin with a dash. A mistyped option still fails, as an excess argument.
    .allowUnknownOption()
    .action(
      action(
        async (
          { request, target },
          name: string,
          text: string,
          { kind, description, file: files }: { kind?: NoteKind; description?: string; file?: string[] },
        ) => {
          if (/^--[\w-]+$/.test(text)) {
            throw new WaymarkError(
              'bad-usage',
              `"${text}" is no option, and too little for a note. Give the text to remember.`,
            );
          }
          const body = text === '-' ? await readText('-') : text;
          const data = await request('notes/remember', { target, name, body, kind, description, files });
          const scrubbed = data.body.includes('[redacted]') && !body.includes('[redacted]');
          return {
            data,
            text: `Remembered ${data.name}.`,
            warnings: scrubbed ? ['A credential in the text was left out.'] : [],
          };
        },
      ),
    );

  program
    .command('list')
    .description('list the notes')
    .addOption(kindOption('only notes of this kind'))
    .option('--all', 'include episodes, and retired, rejected and archived notes')
    .option('--rejected', 'only rejected notes, each with its reason')
    .option('--stale', 'only notes whose files have changed or gone')
    .addOption(new Option('--file <path>', 'only active notes about this file').conflicts(['all', 'rejected']))
    .action(
      action(async ({ request, target }, { all, rejected, kind, stale, file }: ListOptions) => {
        const listed =
          file === undefined
            ? await request('notes/list', { target, all: all ?? rejected, kind })
            : await request('notes/aboutFile', { target, file: resolve(file) }).then(({ notes, episodes }) => ({
                scope: target.scope ?? 'project',
                notes: kind === 'episode' ? episodes : notes,
              }));
        const data = {
          ...listed,
          notes: listed.notes.filter(
            (note) =>
              note.kind === (kind ?? note.kind) && (!stale || note.stale) && (!rejected || note.state === 'rejected'),
          ),
        };
        const emptyText =
          stale || rejected || file !== undefined
            ? 'No such notes.'
            : 'No notes here. "waymark ingest" and "waymark remember" add them.';
        const rows = data.notes.map((note) => [
          note.name,
          note.kind,
          formatDay(note.date),
          noteFlags(note) + note.description,
          ...(rejected ? [note.reason?.replace(/\s+/g, ' ') ?? ''] : []),
        ]);
        return { data, text: columns(rows) || emptyText };
      }),
    );

  const noteCommand = (name: string, description: string) =>
    program.command(name).description(description).argument('<name>', "the note's name");
  const changeAction = (
    change: (cli: CommandContext, name: string, options: { reason?: string }) => Promise<Note>,
    describe: (note: Note) => string,
  ) =>
    action(async (cli, name: string, options: { reason?: string }) => {
      const data = await change(cli, name, options);
      return { data, text: describe(data) };
    });
  const nowSays = (note: Note) => `${note.name} ${noteFlags(note)}now says: ${note.body}`;
  const versionAction = (method: 'notes/restore' | 'notes/accept' | 'notes/dismiss') =>
    changeAction(({ request, target }, name) => request(method, { target, name }), nowSays);
  const stepAction = (direction: 'undo' | 'redo') =>
    action(async ({ request, target }, name: string) => {
      const data = await request(`notes/${direction}`, { target, name });
      return { data, text: joinLines(describeStep(direction, data.change, data.name), nowSays(data)) };
    });
  const pinAction = (pinned: boolean) =>
    changeAction(
      ({ request, target }, name) => request('notes/pin', { target, name, pinned }),
      ({ name }) => `${pinned ? 'Pinned' : 'Unpinned'} ${name}.`,
    );

  noteCommand('show', 'show a note with its sources and versions').action(
    action(async ({ request, target }, name: string) => {
      const data = await request('notes/show', { target, name });
      return { data, text: describeNote(data) };
    }),
  );
  noteCommand('undo', "take back a note's last change").action(stepAction('undo'));
  noteCommand('redo', 'make the change that was last undone again').action(stepAction('redo'));
  noteCommand('accept', "take the walker's suggestion for a note that you carved").action(
    versionAction('notes/accept'),
  );
  noteCommand('dismiss', "keep your carve, and drop the walker's suggestion").action(versionAction('notes/dismiss'));
  noteCommand('pin', 'mark a note as one that always matters').action(pinAction(true));
  noteCommand('unpin', 'take that mark off').action(pinAction(false));
  noteCommand('reject', 'take a wrong note out of recall, and keep it on record')
    .option('--reason <text>', 'why it is wrong')
    .action(
      changeAction(
        ({ request, target }, name, { reason }) => request('notes/reject', { target, name, reason }),
        ({ name }) => `Rejected ${name}. It will not be recalled. "waymark restore" brings it back.`,
      ),
    );
  noteCommand('restore', 'put a rejected, retired or archived note back into recall').action(
    versionAction('notes/restore'),
  );
  noteCommand('forget', 'erase a note and all its versions for good').action(
    action(async ({ request, target }, name: string) => {
      const data = await request('notes/forget', { target, name });
      return { data, text: describeForgotten(data), warnings: data.pending?.map(describeFailure) };
    }),
  );
}
