import * as vscode from 'vscode';
import {
  describeBackup,
  describeLeaving,
  describeSetupPlan,
  describeSynced,
  describeSyncProgress,
  setupQuestion,
} from '../../sidecar/wording/sync';
import type { Target } from '../../sidecar/protocol/method-schema';
import { confirm, notifyProblem, notify, withProgress } from '../commands/dialogs';
import type { Host } from '../host';
import { changedChoices, nextStep } from './setup-choices';
import { connectWithRetry } from './connect-with-retry';
import { askForChoices, askForPassphrase, askForUrl, askWhatToErase } from './questions';

export function withSyncProgress<T>(host: Host, title: string, work: (signal: AbortSignal) => Promise<T>): Thenable<T> {
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  return vscode.window.withProgress(options, (progress, token) => {
    const abort = new AbortController();
    token.onCancellationRequested(() => abort.abort());
    const listener = host.on('sync/progress', (step) =>
      progress.report({ message: describeSyncProgress(step), increment: step.total && 100 / step.total }),
    );
    return work(abort.signal).finally(() => void listener.dispose());
  });
}

export async function setUpSync(host: Host, target: Target): Promise<void> {
  const title = 'Set up sync';
  const status = await host.request('sync/status', { target });
  const ticked = { memory: status.memory || !status.server, backup: status.backup };
  const choices = changedChoices(status, await askForChoices(title, ticked));
  const plan = await host.request('sync/plan', { ...choices, overriding: status.server ? target : undefined });
  await confirm(setupQuestion(plan), describeSetupPlan(plan), 'Set Up Sync');
  const url = await askForUrl(title);
  const passphrase = await askForPassphrase(title, 'A passphrase to encrypt with, the same on each of your machines.');
  // A server that was set up at the command line may have a schema of its own.
  const schema = status.server?.schema;
  const after = await connectWithRetry(title, { url, passphrase }, (secrets, signal) =>
    host.request('sync/setup', { target, ...secrets, schema, ...choices, yes: true }, signal),
  );
  // Clears a project override that would hide the change. On a first setup, an override that opts the project out is
  // kept.
  for (const name of ['memory', 'backup'] as const) {
    if (choices[name] === !after[name] && (status.server || after[name]))
      await host.request('config/set', { target: { ...target, scope: 'project' }, name: `sync.${name}` });
  }
  const done = await sync(host, target);
  const [linked, project] = await Promise.all([
    host.request('sync/status', { target }),
    host.request('sidecar/status', { target }),
  ]);
  const { advice, next } = nextStep(linked, project);
  notify(`Sync is set up. ${linked.memory || linked.backup ? `${done} ` : ''}${advice}`.trim(), next);
}

export async function syncNow(host: Host, target: Target): Promise<void> {
  notify(await sync(host, target));
}

/** Syncs, shows any warnings, and returns a summary. */
async function sync(host: Host, target: Target): Promise<string> {
  const synced = await withSyncProgress(host, 'Sync', (signal) => host.request('sync/now', { target }, signal));
  for (const failure of synced.failures) notifyProblem(failure);
  return describeSynced(synced);
}

export async function transferBackups(host: Host, target: Target, task: 'upload' | 'restore'): Promise<void> {
  const result = await withSyncProgress(host, 'Backup', (signal) => host.request(`sync/${task}`, { target }, signal));
  notify(describeBackup(task, result));
}

export async function returnToLocalOnly(host: Host, target: Target, linked: boolean): Promise<void> {
  const erase = linked ? await askWhatToErase() : 'none';
  if (erase !== 'none') {
    const question = erase === 'all' ? 'Erase all your uploads?' : 'Erase this project’s uploads?';
    await confirm(question, 'A backup of a conversation that is on none of your machines is lost for good.', 'Erase');
  }
  const left = await withProgress('Returning to Local only', (signal) =>
    host.request('sync/leave', { target, erase }, signal),
  );
  notify(linked ? describeLeaving(left) : 'Local only is on.');
  for (const erasure of left.pending ?? []) notifyProblem(erasure);
}
