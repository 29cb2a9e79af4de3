import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { EmbedderStatus } from '../../sidecar/protocol/embedder';
import { describeEmbedderProgress, megabytes } from '../../sidecar/wording/embedder';
import { plural } from '../../sidecar/wording/format';
import { plainLabel } from '../plain-text';
import type { WorkspaceHost } from '../workspace-host';
import { answerOrCancel, confirm, notify, withProgress } from './dialogs';
import { requireTarget } from './registration';

const PROGRESS_INTERVAL_MS = 500;

/** An item with no name adds a model. */
type EmbedderItem = vscode.QuickPickItem & { name?: string; fromFolder?: true };

export async function chooseEmbedder(host: WorkspaceHost, addModel: () => Promise<{ name: string }>): Promise<void> {
  const target = requireTarget(host);
  const item = await answerOrCancel(
    vscode.window.showQuickPick(embedderItems(host), {
      title: 'Choose an embedder',
      placeHolder: 'With one, notes are found by their meaning too',
    }),
  );
  const name = item.name ?? (await addModel()).name;
  const folder = item.fromFolder && (await askForFolder());
  if (name !== 'none' && name !== 'local') {
    const detail = 'It is sent the notes of every project that has memory on, and each prompt, scrubbed.';
    await confirm(`Embed with ${name}?`, detail, 'Embed');
  }
  const { notes } = await withProgress('Preparing the embedder', async (signal, progress) => {
    const finished = new AbortController();
    reportProgress(host, progress, finished.signal).catch(() => undefined);
    try {
      const hub = process.env.HF_ENDPOINT || undefined;
      return await host.request('embedder/choose', { target, name, folder, hub }, signal);
    } finally {
      finished.abort();
    }
  });
  if (name === 'none') notify('Notes are found by their words.');
  else notify(`Notes are found by their meaning too.${notes > 0 ? ` Embedded: ${plural(notes, 'note')}.` : ''}`);
}

async function embedderItems(host: WorkspaceHost): Promise<EmbedderItem[]> {
  const [status, { models }] = await Promise.all([
    host.request('embedder/status', {}),
    host.request('models/list', {}),
  ]);
  const item = (name: string, label: string, description: string, current = name === status.name): EmbedderItem => ({
    name,
    label,
    description: `${plainLabel(description)}${current ? ' $(check) current' : ''}`,
  });
  const local = status.name === 'local';
  return [
    item('none', '$(circle-slash) None', 'notes are found by their words'),
    item('local', '$(home) A small model on this machine', describeDownload(status), local && !status.ownFolder),
    {
      ...item('local', '$(folder) A model in a folder…', 'downloads nothing', local && status.ownFolder),
      fromFolder: true,
    },
    // The other protocol has no embeddings.
    ...models
      .filter(({ protocol }) => protocol === 'openai')
      .map(({ name, model, baseUrl }) =>
        item(name, `$(server) ${plainLabel(name)}`, `${model} at ${new URL(baseUrl).host}`),
      ),
    { label: '$(add) Add a model…', description: 'an OpenAI-compatible embeddings endpoint' },
  ];
}

const describeDownload = ({ download: { bytes } }: EmbedderStatus) =>
  bytes > 0 ? `free, and downloads ${megabytes(bytes)} from Hugging Face once` : 'free and offline';

async function askForFolder(): Promise<string> {
  const options = { title: 'The folder of the embedding model', canSelectFolders: true, canSelectFiles: false };
  return (await answerOrCancel(vscode.window.showOpenDialog(options).then((chosen) => chosen?.[0]))).fsPath;
}

/** Polls until `signal` aborts, which makes it reject. */
async function reportProgress(
  host: WorkspaceHost,
  progress: vscode.Progress<{ message?: string }>,
  signal: AbortSignal,
) {
  for (;;) {
    await sleep(PROGRESS_INTERVAL_MS, undefined, { signal });
    progress.report({ message: describeEmbedderProgress(await host.request('embedder/status', {}, signal)) });
  }
}
