import { relative } from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod/mini';
import type { Checkpoint } from '../../sidecar/protocol/checkpoints';
import { WaymarkError } from '../../sidecar/protocol/errors';
import type { Target } from '../../sidecar/protocol/method-schema';
import { plural } from '../../sidecar/wording/format';
import { isWithinApproved, restoreWarnings } from '../../sidecar/wording/restore';
import { registerCommands, requireTarget, type ExtensionParts } from '../commands/registration';
import { answerOrCancel, confirm, notify } from '../commands/dialogs';
import type { Host } from '../host';
import { plainLabel } from '../plain-text';
import { confirmRestore, closePreviews, checkpointOfPreview, registerCheckpointFiles } from './preview';
import { contains } from '../chat/tools/workspace-paths';

const Message = z.object({ conversation: z.string(), message: z.string() });
const Folder = z.object({ cwd: z.string() });
const Chosen = z.object({ target: Folder, checkpoint: z.string() });
const Undo = z.object({ target: z.optional(Folder), checkpoint: z.string() });

export function registerCheckpoints({ host }: ExtensionParts): void {
  registerCheckpointFiles(host);
  registerCommands(host, {
    async restore(argument) {
      const given = checkpointOfPreview(argument) ?? Chosen.safeParse(argument).data;
      if (given) return restore(host, given.target, given.checkpoint, 'Restore');
      const target = Folder.safeParse(argument).data ?? requireTarget(host);
      const checkpoint = await choose(host, target, Message.safeParse(argument).data);
      if (checkpoint) await restore(host, target, checkpoint.id, 'Restore');
    },
    undoRestore(argument) {
      const { target = requireTarget(host), checkpoint = 'undo' } = Undo.safeParse(argument).data ?? {};
      return restore(host, target, checkpoint, 'Undo the restore of');
    },
  });
}

/**
 * Finds the named message's checkpoint, or asks for one. If there are none and checkpoints are off, offers to turn them
 * on.
 */
async function choose(host: Host, target: Target, named?: z.infer<typeof Message>): Promise<Checkpoint | undefined> {
  const { on, checkpoints } = await host.request('checkpoints/list', { target, conversation: named?.conversation });
  if (named) {
    const found = checkpoints.find(({ prompt }) => prompt?.message === named.message);
    if (found) return found;
    throw new WaymarkError('no-checkpoint', 'That message has no checkpoint. It was missed, or has been pruned.');
  }
  if (checkpoints.length > 0) {
    const items = checkpoints.map((checkpoint) => ({
      label: plainLabel(checkpoint.prompt?.opening ?? 'A restore'),
      description: new Date(checkpoint.at).toLocaleString(),
      checkpoint,
    }));
    const title = 'Put the files back as they stood just before…';
    return (await answerOrCancel(vscode.window.showQuickPick(items, { title }))).checkpoint;
  }
  if (!on) {
    const detail =
      'Before each prompt, Waymark then keeps a copy of the files that git does not ignore, on this machine.';
    await confirm('This project has no checkpoints. Turn them on?', detail, 'Turn On');
    await host.request('config/set', {
      target: { ...target, scope: 'project' },
      name: 'checkpoints.enabled',
      value: true,
    });
  }
  notify('There are no checkpoints yet. The next prompt gets one.');
  return undefined;
}

async function restore(host: Host, target: Target, name: string, verb: string): Promise<void> {
  const preview = (checkpoint: string) => host.request('checkpoints/restore', { target, checkpoint, preview: true });
  let plan = await preview(name);
  if (await saveEditors(plan.folder)) plan = await preview(plan.checkpoint);
  while (plan.changes.length > 0) {
    await confirmRestore(plan, target, verb);
    // The user or an agent may have changed other files during the preview.
    await saveEditors(plan.folder);
    const approved = plan;
    plan = await preview(plan.checkpoint);
    if (isWithinApproved(plan, approved)) break;
    notify('More files have changed since the preview, so here it is again.');
  }

  // With nothing to change there was no list to approve, so nothing is applied.
  const result =
    plan.changes.length === 0
      ? plan
      : await host.request('checkpoints/restore', { target, checkpoint: plan.checkpoint });
  const { changes, undo } = result;
  await closePreviews();
  const done = undo ? `Restored ${plural(changes.length, 'file')}.` : 'There is nothing to change.';
  const left = restoreWarnings(result).map(
    ({ heading, rows }) => `${heading}: ${rows.map(([name]) => name).join(', ')}.`,
  );
  const next = { label: 'Undo', command: 'waymark.undoRestore', argument: { target, checkpoint: undo } };
  notify([done, ...left].join(' '), undo ? next : undefined);
}

/** Saves dirty editors, which would hide a restored file and later overwrite it. Returns whether there were any. */
async function saveEditors(folder: string): Promise<boolean> {
  const within = ({ scheme, fsPath }: vscode.Uri) => scheme === 'file' && contains(folder, fsPath);
  const unsaved = vscode.workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && within(uri));
  if (unsaved.length === 0) return false;
  const names = unsaved.map(({ uri }) => relative(folder, uri.fsPath)).join('\n');
  await confirm('Save these files first? Undoing the restore then brings your edits back.', names, 'Save and Continue');
  for (const document of unsaved) {
    if (await document.save()) continue;
    throw new WaymarkError('file-error', `${document.fileName} could not be saved. Save or close it, then try again.`);
  }
  return true;
}
