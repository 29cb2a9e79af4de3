import { once } from 'node:events';
import { Option, type Command } from 'commander';
import type { ConversationPreview } from '../../../protocol/conversations';
import { WaymarkError } from '../../../protocol/errors';
import { SOURCE_NAMES } from '../../../protocol/kinds';
import type { WalkResult } from '../../../protocol/walks';
import { describeBill, describeFootprint } from '../../../wording/format';
import { describeFailure } from '../../../wording/fixes';
import { action, type CommandResult } from '../action';
import { conversationName, toSidecarInput, wholeNumber } from '../arguments';
import { describeChip, listFootprint } from '../views/footprint-view';
import { indent, joinLines, printStatus } from '../terminal';
import { shownSpans } from '../../../wording/voices';
import { typedPath, typedPaths } from '../typed-paths';

function describeTranscript({ id, source, cwd, messages }: ConversationPreview): string {
  const heading = `== ${id} (${SOURCE_NAMES[source]}${cwd ? `, in ${cwd}` : ''})`;
  const said = messages
    .flatMap(shownSpans)
    .map(({ voice, text }) => `${voice === 'own' ? 'user' : voice}:\n${indent(text)}`);
  return [heading, ...said].join('\n\n');
}

function walkResult(data: WalkResult): CommandResult {
  const filed = describeFootprint(data) || 'nothing worth keeping';
  const text =
    data.ingested === 0
      ? 'Nothing new.'
      : joinLines(`Filed: ${filed}. Bill: ${describeBill(data)}.`, listFootprint(data.footprint) || false);
  return { data, text, warnings: data.warnings };
}

export function addWalkCommands(program: Command): void {
  program
    .command('read')
    .description('show what the walker would see in some transcripts; stores nothing')
    .argument('<paths...>', 'transcript files or folders, or - for standard input', typedPaths)
    .action(
      action(async ({ request }, paths: string[]) => {
        const data = await request('transcripts/read', { inputs: await Promise.all(paths.map(toSidecarInput)) });
        const text =
          data.conversations.map(describeTranscript).join('\n\n') || 'Nothing that a person or an assistant said.';
        return { data, text, warnings: data.warnings };
      }),
    );

  program
    .command('extract')
    .description('file one transcript now')
    .requiredOption('--input <file>', 'the transcript, or - for standard input', typedPath)
    .option('--distiller <name>', 'a model, or builtin (default: the seat, else builtin)')
    .action(
      action(async ({ request, target }, { input, distiller }: { input: string; distiller?: string }) =>
        walkResult(await request('walk/extract', { target, input: await toSidecarInput(input), distiller })),
      ),
    );

  program
    .command('sleep')
    .description('walk one conversation now, with no waiting')
    .argument('[conversation]', 'its id or transcript (default: the latest)')
    .action(
      action(async ({ request, target }, name: string | undefined) =>
        walkResult(await request('walk/sleep', { target, conversation: name && conversationName(name) })),
      ),
    );

  program
    .command('wake')
    .description('tell the walker that a live conversation has a new reply; returns at once')
    .requiredOption('--input <file>', 'the whole transcript so far, or - for standard input', typedPath)
    .addOption(
      new Option('--event <event>', 'what has just happened').choices(['reply', 'compact', 'end']).default('reply'),
    )
    .option('--model <name>', 'the model that answers it, to distil with when no seat is set')
    .action(
      action(
        async (
          { request, target },
          { input, event, model }: { input: string; event: 'reply' | 'compact' | 'end'; model?: string },
        ) => {
          const data = await request('walk/wake', { target, input: await toSidecarInput(input), event, model });
          return { data, text: '', warnings: data.warnings };
        },
      ),
    );

  program
    .command('watch')
    .description("follow this project's conversations and walk new turns, until Ctrl+C")
    .action(
      action(async ({ connect, request, target }) => {
        const connection = await connect();
        const { project, on } = await request('sidecar/status', { target });
        if (!project || !on) throw new WaymarkError('memory-off', 'Memory is not on here.', { action: 'turn-on' });
        const interrupted = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
        connection.on('walk/landed', (chip) => chip.project === project.id && printStatus(describeChip(chip)));
        connection.on(
          'walk/notice',
          (notice) =>
            notice.project === project.id && printStatus(`${notice.conversation.title}: ${describeFailure(notice)}`),
        );
        await request('projects/attach', { target, catchUp: true });
        printStatus(`Following the conversations in ${project.name}. Ctrl+C stops.`);
        if (await Promise.race([interrupted, connection.closed])) return { data: null, text: '' };
        throw new WaymarkError('sidecar-unavailable', 'The sidecar has exited. Run "waymark watch" again to go on.');
      }),
    );

  program
    .command('trail')
    .description('show what the latest walks filed, and what each cost')
    .option('--limit <n>', 'the most walks to show', wholeNumber(1), 20)
    .action(
      action(async ({ request, target }, { limit }: { limit: number }) => {
        const data = await request('walk/trail', { target, limit });
        return { data, text: data.chips.map(describeChip).join('\n') || 'No walk has filed a note here yet.' };
      }),
    );
}
