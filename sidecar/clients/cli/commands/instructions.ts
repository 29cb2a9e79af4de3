import { Option, type Command } from 'commander';
import { WaymarkError } from '../../../protocol/errors';
import { INSTRUCTION_MODES, type Instruction, type InstructionMode } from '../../../protocol/instructions';
import { action } from '../action';
import { readText } from '../arguments';
import { columns } from '../terminal';
import { openingLine } from '../../../text/shorten';

const PREVIEW_CHARS = 60;

const problemWarnings = (instructions: Instruction[]) =>
  instructions.flatMap(({ path, problem }) => (problem ? `${path} is not being sent. ${problem}` : []));

export function addInstructionCommands(program: Command): void {
  const group = program.command('instructions').description('keep standing instructions for every agent');

  group
    .command('list')
    .description("list the global instruction and this project's")
    .action(
      action(async ({ request, target }) => {
        const data = await request('instructions/list', { target });
        const rows = data.instructions.map(({ name, mode, text }) => [name, mode, openingLine(text, PREVIEW_CHARS)]);
        const text = columns(rows) || 'No instructions here. "waymark instructions set NAME TEXT" writes one.';
        return { data, text, warnings: problemWarnings(data.instructions) };
      }),
    );

  group
    .command('show')
    .description('print one')
    .argument('<name>')
    .action(
      action(async ({ request, target }, name: string) => {
        const { instructions } = await request('instructions/list', { target });
        const data = instructions.find((instruction) => instruction.name.toLowerCase() === name.toLowerCase());
        if (data) return { data, text: data.text, warnings: problemWarnings([data]) };
        throw new WaymarkError(
          'not-found',
          `There is no instruction "${name}". "waymark instructions list" shows them.`,
        );
      }),
    );

  group
    .command('set')
    .description('write one, or change its mode, and print the path of its file')
    .argument('<name>', '"global" holds in every project')
    .argument('[text]', 'Markdown, or - for standard input')
    .addOption(new Option('--mode <mode>', 'always sent, or only when pulled in').choices(INSTRUCTION_MODES))
    .action(
      action(
        async (
          { request, target },
          name: string,
          argument: string | undefined,
          { mode }: { mode?: InstructionMode },
        ) => {
          const text = argument === '-' ? await readText('-') : argument;
          const data = await request('instructions/set', { target, name, text, mode });
          return { data, text: data.path, warnings: problemWarnings([data]) };
        },
      ),
    );

  group
    .command('remove')
    .description('delete its file')
    .argument('<name>')
    .action(
      action(async ({ request, target }, name: string) => {
        const data = await request('instructions/remove', { target, name });
        return { data, text: `Removed ${data.name}.` };
      }),
    );
}
