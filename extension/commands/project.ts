import * as vscode from 'vscode';
import { logFile, waymarkHome } from '../../sidecar/connect/home';
import { plural } from '../../sidecar/wording/format';
import { describeConsent } from '../../sidecar/wording/setup';
import { CHOOSE_DISTILLER } from '../../webview/shared/fixes';
import { plainLabel } from '../plain-text';
import { advise } from '../../webview/shared/fixes';
import { buttonCommand } from '../fix-button';
import { requireTarget, type Commands, type ExtensionParts } from './registration';
import { answerOrCancel, confirm, notify, withProgress } from './dialogs';

export function projectCommands({ host, panel, documents }: ExtensionParts): Commands {
  return {
    openPanel: () => panel.open(),

    async turnOn() {
      const target = requireTarget(host);
      const { consent, home } = await host.request('sidecar/status', { target });
      if (!consent) {
        const sync = await host.request('sync/status', { target });
        const options = { modal: true, detail: describeConsent(home, sync).join('\n\n') };
        await answerOrCancel(
          vscode.window.showInformationMessage('Turn on memory for this project?', options, 'Turn On'),
        );
      }
      const { project, history, seated } = await vscode.window.withProgress(
        { location: vscode.ProgressLocation.Window, title: 'Copying this project’s history' },
        () => host.request('projects/on', { target }),
      );
      await host.refresh();
      const found =
        history.owed > 0
          ? `${plural(history.owed, 'conversation')} can be ingested.`
          : 'New conversations will be filed.';
      const ingest = history.owed > 0 ? { label: 'Ingest', command: 'waymark.ingest' } : undefined;
      notify(`Memory is on for ${project.name}. ${found}`, seated ? ingest : CHOOSE_DISTILLER);
    },

    async turnOff() {
      const { project } = await host.request('projects/off', { target: requireTarget(host) });
      await host.refresh();
      notify(`Memory is off for ${project?.name ?? 'this project'}. Nothing was deleted.`);
    },

    async withdrawConsent() {
      await confirm(
        'Turn memory off in every project?',
        'Nothing more is read, filed or recalled. Nothing is deleted.',
        'Turn Off Everywhere',
      );
      await host.request('projects/off', { target: host.target() ?? { cwd: waymarkHome() }, all: true });
      notify('Memory is off everywhere. Nothing was deleted.');
    },

    async toggleRecall() {
      const target = { ...requireTarget(host), scope: 'project' as const };
      const { settings } = await host.request('config/get', { target, name: 'recall.enabled' });
      const value = settings[0]?.value !== true;
      await host.request('config/set', { target, name: 'recall.enabled', value });
      notify(
        value ? 'Recall is on for this project.' : 'Recall is off for this project. Conversations are still filed.',
      );
    },

    async chooseFolder() {
      requireTarget(host);
      const items = host.folders
        .all()
        .map(({ name, uri }) => ({ label: plainLabel(name), description: plainLabel(uri.fsPath), uri }));
      host.folders.follow(
        (await answerOrCancel(vscode.window.showQuickPick(items, { title: 'Show the memory of' }))).uri,
      );
    },

    async assignFolder() {
      const target = requireTarget(host);
      const { unmatched } = await host.request('projects/history', { target });
      if (unmatched.length === 0) {
        notify('Every conversation that was found already belongs to a project.');
        return;
      }
      const items = unmatched.map(({ folder, conversations, exists }) => ({
        label: plainLabel(folder),
        description: `${plural(conversations, 'conversation')}${exists ? '' : ', folder is gone'}`,
        folder,
      }));
      const { folder } = await answerOrCancel(
        vscode.window.showQuickPick(items, { title: 'Give this project the conversations held in' }),
      );
      const { name } = await host.request('projects/assign', { target, folder });
      await host.request('projects/history', { target });
      notify(`Conversations held in ${folder} now go to ${name}.`);
    },

    async doctor() {
      const target = host.target() ?? { cwd: waymarkHome() };
      const { checks } = await withProgress('Checking Waymark', (signal) =>
        host.request('sidecar/doctor', { target }, signal),
      );
      const rows = [
        ...checks.map(({ state, name, detail, fix }) => ({ state, name, ...advise({ message: detail, fix }) })),
        ...[...host.warnings].map(([name, problem]) => ({ state: 'warning', name, ...advise(problem) })),
      ];
      const width = Math.max(...rows.map(({ name }) => name.length));
      const lines: string[] = [];
      const lenses: vscode.CodeLens[] = [];
      for (const { state, name, message, button } of rows) {
        // Running Doctor again would fix nothing.
        if (button && button.command !== 'waymark.doctor')
          lenses.push(new vscode.CodeLens(new vscode.Range(lines.length, 0, lines.length, 0), buttonCommand(button)));
        lines.push(...`${state.padEnd(7)}  ${name.padEnd(width)}  ${message}`.split('\n'));
      }
      await documents.show('Waymark Doctor', `${lines.join('\n')}\n`, { lenses });
    },

    showLog() {
      host.log.info(`The sidecar keeps its own log in ${logFile(waymarkHome())}.`);
      host.log.show();
    },
  };
}
