import { Option, type Command } from 'commander';
import { plural } from '../../../wording/format';
import { action } from '../action';
import { wholeNumber } from '../arguments';
import { columns, joinLines } from '../terminal';

export function addGcCommand(program: Command): void {
  program
    .command('gc')
    .description('archive long-unused, stale and duplicate notes; never a carved or pinned one')
    .option('--dry-run', 'only show what would be archived')
    .option('--unused-days <n>', 'how long a note must have gone unused (default: 180)', wholeNumber(0))
    .addOption(new Option('--undo', 'bring back what the last clean-up archived').conflicts(['dryRun', 'unusedDays']))
    .action(
      action(
        async (
          { request, target },
          { undo, dryRun, unusedDays }: { undo?: boolean; dryRun?: boolean; unusedDays?: number },
        ) => {
          if (undo) {
            const data = await request('notes/undoGc', { target });
            return { data, text: `Brought back ${plural(data.restored.length, 'note')}: ${data.restored.join(', ')}` };
          }
          const data = await request('notes/gc', { target, dryRun, unusedDays });
          const count = plural(data.archived.length, 'note');
          const text = joinLines(
            columns(data.archived.map(({ name, cause, because }) => [name, cause, because])),
            dryRun
              ? `Would archive ${count}. Nothing was changed.`
              : `Archived ${count}. "waymark gc --undo" brings them back.`,
          );
          return { data, text: data.archived.length > 0 ? text : 'There is nothing to archive.' };
        },
      ),
    );
}
