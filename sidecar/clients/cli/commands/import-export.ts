import { Option, type Command } from 'commander';
import { WaymarkError } from '../../../protocol/errors';
import type { ImportCounts, Note } from '../../../protocol/notes';
import { plural } from '../../../wording/format';
import { action } from '../action';
import { toSidecarInput } from '../arguments';
import { formatDay, joinLines } from '../terminal';
import { printableJson } from '../../printable-json';
import { typedPath } from '../typed-paths';

/** Escapes text outside code spans, so that nothing in a note becomes a link, an image, a heading or HTML. */
function escapeMarkdown(text: string): string {
  const escaped = (prose: string) => prose.replace(/[\\<[\]`]|&(?=#?\w+;)/g, '\\$&');
  return text
    .split('\n')
    .map((line) =>
      line
        .split(/((?<!`)`[^`]+`(?!`))/)
        .map((part, index) => (index % 2 === 1 ? part : escaped(part)))
        .join('')
        .replace(/^(\s*)([#=~]|-(?=-|\s*$))/, '$1\\$2'),
    )
    .join('\n');
}

function toMarkdown(notes: Note[]): string {
  const sections = notes
    .filter((note) => note.state === 'active')
    .map(
      (note) =>
        `## ${escapeMarkdown(note.name)}\n\n_${note.kind}, by the ${note.author}, ${formatDay(note.date)}_\n\n${escapeMarkdown(note.body)}`,
    );
  return ['# Memory', ...sections].join('\n\n');
}

function describeImported({ created, updated, unchanged, forgotten, erased = 0, walks = 0 }: ImportCounts): string {
  return joinLines(
    `Imported ${plural(created + updated + unchanged, 'note')}: ${created} new, ${updated} updated, ${unchanged} unchanged.`,
    forgotten > 0 && `Left out ${plural(forgotten, 'note')} that you had forgotten here.`,
    erased > 0 && `Erased ${plural(erased, 'note')} that you had forgotten there.`,
    walks > 0 && `Added ${plural(walks, 'walk')} to the ledger.`,
  );
}

export function addImportExportCommands(program: Command): void {
  program
    .command('export')
    .description('print the notes with their versions as JSON Lines, or as Markdown to read')
    .addOption(new Option('--format <format>', 'how to write them').choices(['jsonl', 'markdown']).default('jsonl'))
    .option('--all', 'also carry what was forgotten and the ledger, as sync does')
    .action(
      action(async ({ request, target }, { format, all }: { format: 'jsonl' | 'markdown'; all?: boolean }) => {
        if (all) {
          if (format !== 'jsonl') throw new WaymarkError('bad-usage', '--all writes JSON Lines. Leave out --format.');
          const data = await request('notes/exportAll', { target });
          return { data, text: jsonLines(data.lines), verbatim: true };
        }
        const { notes } = await request('notes/export', { target });
        if (format === 'jsonl') return { data: { notes }, text: jsonLines(notes), verbatim: true };
        const markdown = toMarkdown(notes);
        return { data: { notes, markdown }, text: markdown };
      }),
    );

  program
    .command('import')
    .description("merge in notes from a JSON Lines file, or from Claude Code's own memory")
    .argument(
      '[file]',
      'one {"name", "body"} object a line, a file from "export --all", or - for standard input',
      typedPath,
    )
    .option('--from-claude', "import Claude Code's memory folder for this project")
    .action(
      action(
        async ({ request, target }, file: string | undefined, { fromClaude = false }: { fromClaude?: boolean }) => {
          if (fromClaude === (file !== undefined))
            throw new WaymarkError('bad-usage', 'Give either a file to import or --from-claude.');
          const data =
            file === undefined
              ? await request('notes/importClaude', { target })
              : { ...(await request('notes/import', { target, input: await toSidecarInput(file) })), warnings: [] };
          return { data, text: describeImported(data), warnings: data.warnings };
        },
      ),
    );
}

function jsonLines(values: readonly unknown[]): string {
  return values.map((value) => printableJson(JSON.stringify(value))).join('\n');
}
