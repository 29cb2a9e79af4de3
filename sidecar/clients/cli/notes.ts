import { resolve } from 'node:path';
import { Option, type Command } from 'commander';
import { WaymarkError } from '../../protocol/errors';
import { NOTE_KINDS, type NoteKind } from '../../protocol/kinds';
import { describeStale } from '../../wording/note-warnings';
import type { Forgotten, Note, NoteRecord } from '../../protocol/notes';
import { action, type Cli } from './action';
import { readText } from './arguments';
import { columns, day, indent, lines } from './terminal';

interface ListOptions {
  all?: boolean;
  kind?: NoteKind;
  stale?: boolean;
  file?: string;
}

const kindOption = (about: string) => new Option('--kind <kind>', about).choices(NOTE_KINDS);

export const morePaths = (path: string, paths: string[] = []) => [...paths, resolve(path)];

export function marks(note: Note): string {
  const suggestion = note.disputed ? 'disputed' : note.suggestion && 'has a suggestion';
  const all = [
    note.state !== 'active' && note.state,
    note.pinned && 'pinned',
    suggestion,
    note.stale && 'stale',
    note.unmerged && `unmerged: ${note.branch ?? ''}`,
  ].filter(Boolean);
  return all.length > 0 ? `[${all.join(', ')}] ` : '';
}

function describeNote(note: NoteRecord): string {
  const label = (id: string) => (id === note.version ? 'current' : id === note.suggestion ? 'suggested' : '');
  const versions = note.versions.map(({ id, date, author, state, body }) => [
    day(date),
    author,
    label(id),
    `${state === 'active' ? '' : `[${state}] `}${body.replace(/\s+/g, ' ')}`,
  ]);
  return lines(
    `${note.name} ${marks(note)}(${note.kind}, ${note.sharedBy ? `shared by ${note.sharedBy}` : `by the ${note.author}`}, ${day(note.date)})`,
    `\n${indent(note.body)}\n`,
    note.reason && `${note.state === 'archived' ? 'Archived' : 'Rejected'} because: ${note.reason}`,
    note.files.length > 0 && `Files: ${note.files.join(', ')}`,
    note.stale && `May be stale: ${describeStale(note.stale)}`,
    note.branch &&
      `Branch: ${note.branch}${note.unmerged ? ` (${note.unmerged === 'deleted' ? 'deleted and ' : ''}not merged)` : ''}`,
    note.commit && `Commit: ${note.commit}`,
    ...note.sources.map(({ conversation, path }) => `From: ${path ?? conversation}`),
    versions.length > 1 && `Versions:\n${indent(columns(versions))}`,
    note.suggestion && 'Take the suggestion with "waymark accept", or keep yours with "waymark dismiss".',
  ).trimEnd();
}

function describeForgotten({ name, conversations, notes, files }: Forgotten): string {
  const held = conversations.map(({ id, path, copy }) =>
    lines(id, path && `  transcript: ${path}`, copy && `  our copy: ${copy}`),
  );
  return lines(
    `Forgot ${name}, with all its versions.`,
    held.length > 0 && `These conversations still hold its words:\n${indent(held.join('\n'))}`,
    held.length > 0 && '"waymark history delete ID" erases our copy. The transcript is the agent\'s own file.',
    notes.length > 0 && `These notes say much the same: ${notes.join(', ')}`,
    files.length > 0 && `These damaged files, set aside earlier, hold its words:\n${indent(files.join('\n'))}`,
  );
}

export function addNoteCommands(program: Command): void {
  program
    .command('remember')
    .description('write or edit a note, which the walker will then never overwrite')
    .argument('<name>', 'a short name, such as postgres-version')
    .argument('<text>', 'what to remember, or - to read it from standard input')
    .addOption(kindOption('what sort of note it is (default: fact)'))
    .option('--description <line>', 'a one-line summary (default: the first sentence)')
    .option('--file <path>', 'a file that it rests on, whose change marks it stale; may be repeated', morePaths)
    .showHelpAfterError('Give a name, then the text in quotes: waymark remember deploy-day "We deploy on Tuesdays."')
    // The text may begin with a dash. A mistyped option still fails, as an argument too many.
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
    .option('--all', 'include retired, rejected and archived notes')
    .option('--stale', 'only notes whose files have changed or gone')
    .addOption(new Option('--file <path>', 'only active notes about this file').conflicts('all'))
    .action(
      action(async ({ request, target }, { all, kind, stale, file }: ListOptions) => {
        const listed =
          file === undefined
            ? await request('notes/list', { target, all, kind })
            : {
                scope: target.scope ?? 'project',
                ...(await request('notes/aboutFile', { target, file: resolve(file) })),
              };
        const data = {
          ...listed,
          notes: listed.notes.filter((note) => note.kind === (kind ?? note.kind) && (!stale || note.stale)),
        };
        const none =
          stale || file !== undefined
            ? 'No such notes.'
            : 'No notes here. "waymark ingest" and "waymark remember" add them.';
        const rows = data.notes.map((note) => [note.name, note.kind, day(note.date), marks(note) + note.description]);
        return { data, text: columns(rows) || none };
      }),
    );

  const about = (name: string, description: string) =>
    program.command(name).description(description).argument('<name>', "the note's name");
  const changing = (
    change: (cli: Cli, name: string, options: { reason?: string }) => Promise<Note>,
    said: (note: Note) => string,
  ) =>
    action(async (cli, name: string, options: { reason?: string }) => {
      const data = await change(cli, name, options);
      return { data, text: said(data) };
    });
  const simply = (method: 'notes/undo' | 'notes/accept' | 'notes/dismiss') =>
    changing(
      ({ request, target }, name) => request(method, { target, name }),
      (note) => `${note.name} ${marks(note)}now says: ${note.body}`,
    );
  const pinning = (pinned: boolean) =>
    changing(
      ({ request, target }, name) => request('notes/pin', { target, name, pinned }),
      ({ name }) => `${pinned ? 'Pinned' : 'Unpinned'} ${name}.`,
    );

  about('show', 'show a note with its sources and versions').action(
    action(async ({ request, target }, name: string) => {
      const data = await request('notes/show', { target, name });
      return { data, text: describeNote(data) };
    }),
  );
  about('undo', 'go back to what a note said before').action(simply('notes/undo'));
  about('accept', "take the walker's suggestion for a note that you carved").action(simply('notes/accept'));
  about('dismiss', "keep your carve, and drop the walker's suggestion").action(simply('notes/dismiss'));
  about('pin', 'mark a note as one that always matters').action(pinning(true));
  about('unpin', 'take that mark off').action(pinning(false));
  about('reject', 'take a wrong note out of recall, and keep it on record')
    .option('--reason <text>', 'why it is wrong')
    .action(
      changing(
        ({ request, target }, name, { reason }) => request('notes/reject', { target, name, reason }),
        ({ name }) => `Rejected ${name}. It will not be recalled. "waymark undo" brings it back.`,
      ),
    );
  about('forget', 'erase a note and all its versions for good').action(
    action(async ({ request, target }, name: string) => {
      const data = await request('notes/forget', { target, name });
      return { data, text: describeForgotten(data) };
    }),
  );
}
