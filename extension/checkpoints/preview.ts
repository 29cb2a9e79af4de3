import * as vscode from 'vscode';
import type { RestoredFile, Restoration } from '../../sidecar/protocol/checkpoints';
import type { Params } from '../../sidecar/protocol/methods';
import type { Target } from '../../sidecar/protocol/method-schema';
import { plural } from '../../sidecar/wording/format';
import { restoreWarnings } from '../../sidecar/wording/restore';
import { answerOrCancel } from '../commands/dialogs';
import type { Host } from '../host';
import { plainLabel } from '../plain-text';

const SCHEME = 'waymark-checkpoint';
const ACTIONS = {
  create: ['diff-added', 'will come back'],
  change: ['diff-modified', 'will change back'],
  delete: ['diff-removed', 'will be deleted'],
} as const;

/**
 * Serves checkpoint files for diffs. The URI's query identifies the file, and an empty query gives an empty document.
 */
export function registerCheckpointFiles(host: Host): void {
  const provideTextDocumentContent = async ({ query }: vscode.Uri) => {
    if (query === '') return '';
    const { text } = await host.request('checkpoints/file', JSON.parse(query) as Params<'checkpoints/file'>);
    return text ?? 'This file is binary.';
  };
  host.context.subscriptions.push(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, { provideTextDocumentContent }),
  );
}

/** The checkpoint behind a preview's URI, or undefined for any other argument. */
export function checkpointOfPreview(
  argument: unknown,
): Pick<Params<'checkpoints/file'>, 'target' | 'checkpoint'> | undefined {
  const isPreview = argument instanceof vscode.Uri && argument.scheme === SCHEME && argument.query !== '';
  return isPreview ? (JSON.parse(argument.query) as Params<'checkpoints/file'>) : undefined;
}

/** Once the files are restored, a preview would compare each with itself. */
export async function closePreviews(): Promise<void> {
  const previews = vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .filter(({ input }) => input instanceof vscode.TabInputTextDiff && input.modified.scheme === SCHEME);
  await vscode.window.tabGroups.close(previews);
}

/** Lists the changes, and opens a diff for any that the user picks. Throws `cancelled` unless they approve. */
export async function confirmRestore(plan: Restoration, target: Target, verb: string): Promise<void> {
  const go = `${verb} ${plural(plan.changes.length, 'file')}`;
  const items: (vscode.QuickPickItem & { change?: RestoredFile })[] = [
    { label: `$(discard) ${go}` },
    ...restoreWarnings(plan).flatMap(({ heading, rows }) =>
      rows.map(([name, reason]) => ({
        label: `$(warning) ${plainLabel(name)}`,
        description: plainLabel(reason),
        detail: heading,
      })),
    ),
    { label: '', kind: vscode.QuickPickItemKind.Separator },
    ...plan.changes.map((change) => {
      const [icon, description] = ACTIONS[change.action];
      return { label: `$(${icon}) ${plainLabel(change.path)}`, description, change };
    }),
  ];
  const placeHolder = 'Pick a file to see its changes. No message is removed, and this can be undone.';
  for (;;) {
    const picked = await answerOrCancel(
      vscode.window.showQuickPick(items, { title: 'What would change', placeHolder }),
    );
    if (picked === items[0]) return;
    if (!picked.change) continue;
    await showChange(plan, target, picked.change);
    // The notification fades while a long diff is read, so the diff's title bar has a button too.
    const waiting = 'The diff is only a preview. Go on from here, or from the Restore button above it.';
    const next = vscode.window.showWarningMessage(waiting, go, 'See Another File');
    if ((await answerOrCancel(next)) === go) return;
  }
}

function showChange({ folder, checkpoint }: Restoration, target: Target, { path, action }: RestoredFile) {
  const file = vscode.Uri.joinPath(vscode.Uri.file(folder), path);
  const now = action === 'create' ? file.with({ scheme: SCHEME }) : file;
  const then = file.with({ scheme: SCHEME, query: JSON.stringify({ target, checkpoint, path }) });
  return vscode.commands.executeCommand('vscode.diff', now, then, `${path} (now ↔ restored)`);
}
