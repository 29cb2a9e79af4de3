import * as vscode from 'vscode';
import type { Failure } from '../../sidecar/protocol/errors';
import type { ServerStatus, SyncStatus } from '../../sidecar/protocol/sync';
import { describeLastSync, describeMatching, describeSetupPlan } from '../../sidecar/wording/sync';
import type { Target } from '../../sidecar/protocol/method-schema';
import { plural } from '../../sidecar/wording/format';
import { answerOrCancel, confirm } from '../commands/dialogs';
import type { Host } from '../host';
import { plainLabel } from '../plain-text';
import { advise } from '../../webview/shared/fixes';
import { joinServerProject, nameProject, separateProject } from './matching';
import { transferBackups, returnToLocalOnly, setUpSync, syncNow } from './personal';
import { joinTeam, leaveTeam, shareNotes, showTeamNotes } from './team';

type Item = vscode.QuickPickItem & { run?: (host: Host, target: Target) => Promise<void> };

const onOff = (on: boolean) => (on ? 'on' : 'off');
const heading = (label: string): Item => ({ label, kind: vscode.QuickPickItemKind.Separator });
const failureDetail = ({ failure }: ServerStatus) => failure && `$(warning) ${plainLabel(advise(failure).message)}`;

/** A menu action that changes a setting and reopens the menu. Turning an upload on is confirmed first. */
const changeSetting =
  (name: string, value: boolean): Item['run'] =>
  async (host, target) => {
    if (value) {
      const plan = await host.request('sync/plan', {
        [name === 'sync.memory' ? 'memory' : 'backup']: true,
        overriding: target,
      });
      await confirm('Upload to your server?', describeSetupPlan(plan), 'Upload');
    }
    await host.request('config/set', { target, name, value });
    // Clears a project override that would hide the change.
    const { settings } = await host.request('config/get', { target, name });
    if (settings[0]?.value !== value)
      await host.request('config/set', { target: { ...target, scope: 'project' }, name });
    await showSyncMenu(host, target);
  };

function serverItems({ server, memory, backup }: SyncStatus): Item[] {
  if (!server)
    return [{ label: '$(plug) Set up sync…', description: 'with a PostgreSQL database of your own', run: setUpSync }];
  const upload: Item = {
    label: '$(cloud-upload) Upload everything now',
    description: 'this project’s conversations',
    run: (...at) => transferBackups(...at, 'upload'),
  };
  const naming: Item = {
    label: '$(tag) Name this project…',
    description: 'to match it on another machine',
    run: nameProject,
  };
  return [
    {
      label: '$(sync) Sync now',
      description: `last synced ${describeLastSync(server)}`,
      detail:
        failureDetail(server) ?? plainLabel(`This project ${server.matchable ? 'is ' : ''}${describeMatching(server)}`),
      run: syncNow,
    },
    { label: '$(bookmark) Sync memory', description: onOff(memory), run: changeSetting('sync.memory', !memory) },
    {
      label: '$(archive) Back up conversations',
      description: onOff(backup),
      run: changeSetting('sync.backup', !backup),
    },
    ...(backup ? [upload] : []),
    {
      label: '$(cloud-download) Restore everything',
      description: 'this project’s conversations',
      run: (...at) => transferBackups(...at, 'restore'),
    },
    ...(server.matchable ? [] : [naming]),
    {
      label: '$(link) Join a project on the server…',
      description: 'to merge this one with it',
      run: joinServerProject,
    },
    {
      label: '$(debug-disconnect) Separate this project…',
      description: 'if it was joined by mistake',
      run: separateProject,
    },
    { label: '$(plug) Change the server…', description: plainLabel(server.where), run: setUpSync },
  ];
}

function teamItems({ team }: SyncStatus): Item[] {
  if (!team)
    return [
      { label: '$(organization) Join a team…', description: 'to share the notes that you choose', run: joinTeam },
    ];
  const theirs: Item = {
    label: '$(organization) Teammates’ notes',
    description: plural(team.received, 'note'),
    run: showTeamNotes,
  };
  return [
    {
      label: '$(live-share) Share notes…',
      description: `${team.shared} shared`,
      detail: failureDetail(team),
      run: shareNotes,
    },
    ...(team.received > 0 ? [theirs] : []),
    { label: '$(sign-out) Leave the team…', description: team.space, run: leaveTeam },
  ];
}

function pendingItem(erasure: Failure): Item {
  const { message, button } = advise(erasure);
  const run = async () => {
    if (button) await vscode.commands.executeCommand(button.command);
  };
  return { label: '$(warning) An erasure is pending', detail: plainLabel(message), run };
}

export async function showSyncMenu(host: Host, target: Target): Promise<void> {
  const status = await host.request('sync/status', { target });
  const { localOnly, server, team } = status;
  const items: Item[] = [
    heading('Your machines'),
    ...serverItems(status),
    heading('Team'),
    ...teamItems(status),
    heading('Privacy'),
    ...status.pending.map(pendingItem),
    {
      label: `$(${localOnly ? 'lock' : 'unlock'}) Local only`,
      description: onOff(localOnly),
      detail: 'If on, no sync server is contacted. Your models are still called',
      run: localOnly
        ? changeSetting('sync.localOnly', false)
        : (...at) => returnToLocalOnly(...at, (server ?? team) !== null),
    },
  ];
  const { run } = await answerOrCancel(vscode.window.showQuickPick(items, { title: 'Sync, backup and team memory' }));
  await run?.(host, target);
}
