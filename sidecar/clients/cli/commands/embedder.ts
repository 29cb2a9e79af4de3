import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { EmbedderStatus } from '../../../protocol/embedder';
import { WaymarkError } from '../../../protocol/errors';
import { describeEmbedderProgress, megabytes } from '../../../wording/embedder';
import { formatCount, plural } from '../../../wording/format';
import { action, type CommandContext, type CommandResult } from '../action';
import { printStatus } from '../terminal';
import { typedPath } from '../typed-paths';

const PROGRESS_INTERVAL_MS = 2000;

function describeChoice({ name, folder }: Pick<EmbedderStatus, 'name' | 'folder'>): string {
  if (name === 'none') return 'Embedder: none. Notes are found by their words.';
  return `Embedder: ${name}${folder === undefined ? '' : `, from ${folder}`}`;
}

/** Polls and prints progress until `signal` aborts, which makes it reject. */
async function showProgress({ request }: CommandContext, signal: AbortSignal): Promise<never> {
  for (let shown: string | undefined; ;) {
    await sleep(PROGRESS_INTERVAL_MS, undefined, { signal });
    const line = describeEmbedderProgress(await request('embedder/status', {}, signal));
    if (line !== undefined && line !== shown) printStatus((shown = line));
  }
}

async function chooseEmbedder(
  cli: CommandContext,
  name: string,
  folderOption: string | undefined,
): Promise<CommandResult> {
  const { request, target } = cli;
  const folder = folderOption === undefined ? undefined : resolve(folderOption);
  if (name === 'local' && folder === undefined) {
    const { model, bytes } = (await request('embedder/status', {})).download;
    if (bytes > 0) printStatus(`Downloading ${model} (${megabytes(bytes)}).`);
  }
  const finished = new AbortController();
  showProgress(cli, finished.signal).catch(() => undefined);
  try {
    const data = await request('embedder/choose', { target, name, folder, hub: process.env.HF_ENDPOINT || undefined });
    const counts = `Embedded ${formatCount(data.embedded)} of the ${plural(data.notes, 'note')} here; none is left.`;
    return { data, text: [describeChoice(data), ...(data.notes > 0 ? [counts] : [])].join('\n') };
  } finally {
    finished.abort();
  }
}

export function addEmbedderCommands(program: Command): void {
  program
    .command('embedder')
    .description('find notes by meaning too: choose the embedder, or show it')
    .argument('[name]', '"local" for a small model on this machine, a model\'s name, or "none"')
    .option('--folder <dir>', 'read the local model from this folder, and download nothing', typedPath)
    .addHelpText(
      'after',
      '\n"local" downloads a model once, from Hugging Face or HF_ENDPOINT. A model\'s name is one from "waymark model add"\n' +
        'with an OpenAI-compatible embeddings endpoint, which is then sent your notes and scrubbed prompts.',
    )
    .action(
      action(async (cli, name: string | undefined, { folder }: { folder?: string }) => {
        if (name !== undefined) return chooseEmbedder(cli, name, folder);
        if (folder !== undefined) throw new WaymarkError('bad-usage', 'Say "waymark embedder local --folder DIR".');
        const data = await cli.request('embedder/status', {});
        return { data, text: [describeChoice(data), describeEmbedderProgress(data) ?? []].flat().join('\n') };
      }),
    );
}
