import * as vscode from 'vscode';
import type { Prices } from '../sidecar/protocol/models';
import { markdownCommandLink, plainMarkdown } from './plain-text';
import { pillState } from './pill-state';
import type { WorkspaceHost } from './workspace-host';

export function registerPill(host: WorkspaceHost): void {
  const item = vscode.window.createStatusBarItem('pill', vscode.StatusBarAlignment.Right, 100);
  item.name = 'Waymark';
  item.command = 'waymark.openPanel';
  let priced: { run: string; prices?: Prices | null } | undefined;

  async function lookUpPrices(run: string, distiller: string) {
    const entry: typeof priced = (priced = { run });
    const { models } = await host.request('models/list', {}).catch(() => ({ models: [] }));
    entry.prices = models.find(({ name }) => name === distiller)?.prices;
    draw();
  }

  function draw() {
    const status = host.status();
    const run = status?.run?.active ? status.run : undefined;
    // A run keeps its id when it is continued, by when its distiller or the prices may have changed.
    if (!run) priced = undefined;
    else if (priced?.run !== run.id) void lookUpPrices(run.id, run.distiller);
    const {
      icon,
      label,
      lines,
      buttons = [],
      attention,
    } = pillState({
      trusted: vscode.workspace.isTrusted,
      hasFolder: host.target() !== undefined,
      status,
      problems: host.problems(),
      prices: priced?.prices,
    });
    item.text = `$(${icon}) ${label}`;
    const links = buttons.map(({ label, command, argument }) =>
      markdownCommandLink(plainMarkdown(label), label, command, ...(argument ? [argument] : [])),
    );
    const tooltip = new vscode.MarkdownString(['**Waymark**', ...lines.map(plainMarkdown), ...links].join('\n\n'));
    tooltip.isTrusted = { enabledCommands: buttons.map(({ command }) => command) };
    item.tooltip = tooltip;
    item.accessibilityInformation = { label: `Waymark: ${label}. ${lines.join(' ')}` };
    item.backgroundColor = attention ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
  }

  host.context.subscriptions.push(
    item,
    host.onStatus(draw),
    host.onWarnings(draw),
    vscode.workspace.onDidGrantWorkspaceTrust(draw),
  );
  draw();
  item.show();
}
