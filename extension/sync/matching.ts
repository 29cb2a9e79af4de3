import * as vscode from 'vscode';
import { WaymarkError } from '../../sidecar/protocol/errors';
import type { Target } from '../../sidecar/protocol/method-schema';
import { describeServerProject, describeSynced, SEPARATED_MESSAGE } from '../../sidecar/wording/sync';
import { answerOrCancel, askText, confirm, notify, withProgress } from '../commands/dialogs';
import type { Host } from '../host';
import { plainLabel } from '../plain-text';
import { syncNow, withSyncProgress } from './personal';

export async function nameProject(host: Host, target: Target): Promise<void> {
  const value = await askText(
    'Name this project for sync',
    'Give it the same name on each machine. Projects with the same name merge their memory.',
  );
  await host.request('config/set', { target: { ...target, scope: 'project' }, name: 'sync.name', value });
  await syncNow(host, target);
}

export async function joinServerProject(host: Host, target: Target): Promise<void> {
  const { projects } = await withProgress('Connecting', (signal) => host.request('sync/projects', { target }, signal));
  if (projects.length === 0) throw new WaymarkError('not-found', 'The server has no other project to join.');
  const items = projects.map((one) => ({
    project: one.id,
    label: plainLabel(one.name ?? one.id),
    detail: plainLabel(describeServerProject(one)),
  }));
  const options = { title: 'Join a project on the server', matchOnDetail: true };
  const { project, label } = await answerOrCancel(vscode.window.showQuickPick(items, options));
  await confirm(`Merge this project’s memory with ${label}?`, 'Each gets the other’s notes.', 'Join');
  const synced = await withSyncProgress(host, 'Sync', (signal) =>
    host.request('sync/join', { target, project }, signal),
  );
  notify(`Joined. ${describeSynced(synced)}`);
}

export async function separateProject(host: Host, target: Target): Promise<void> {
  const detail = 'It keeps the notes that it has, and gets a place of its own on the server.';
  await confirm('Stop syncing this project with the one that it was joined to?', detail, 'Separate');
  await withSyncProgress(host, 'Sync', (signal) => host.request('sync/separate', { target }, signal));
  notify(SEPARATED_MESSAGE);
}
