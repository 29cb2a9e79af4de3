import * as vscode from 'vscode';
import type { Erase } from '../../sidecar/protocol/sync';
import { answerOrCancel, askText, validateRequired } from '../commands/dialogs';

export function askForUrl(title: string, again?: { prompt: string; value: string }): Promise<string> {
  return askText(
    title,
    'The connection string of a PostgreSQL database. It is kept in a file that only you can read.',
    {
      placeHolder: 'postgres://USER:PASSWORD@HOST/DATABASE',
      password: true,
      validateInput: (text) => (/^\s*postgres(ql)?:\/\//i.test(text) ? undefined : 'It begins with postgres://'),
      ...again,
    },
  );
}

/** It is not trimmed, so that it is the same passphrase at the command line. */
export async function askForPassphrase(title: string, prompt: string): Promise<string> {
  const box = { title, password: true, ignoreFocusOut: true };
  const passphrase = await answerOrCancel(
    vscode.window.showInputBox({ ...box, prompt, validateInput: validateRequired }),
  );
  const validateInput = (text: string) => (text === passphrase ? undefined : 'The two passphrases differ.');
  await answerOrCancel(
    vscode.window.showInputBox({
      ...box,
      prompt: 'Type it again. A lost passphrase cannot be recovered.',
      validateInput,
    }),
  );
  return passphrase;
}

export async function askForChoices(title: string, now: { memory: boolean; backup: boolean }): Promise<typeof now> {
  const memory = {
    label: 'Sync memory',
    detail: 'Notes, their versions, and which turns have been filed',
    picked: now.memory,
  };
  const backup = { label: 'Back up conversations', detail: 'Each goes up when a turn finishes', picked: now.backup };
  const placeHolder = 'What may go to your server?';
  const options = { title, placeHolder, canPickMany: true, ignoreFocusOut: true } as const;
  const chosen = await answerOrCancel(vscode.window.showQuickPick([memory, backup], options));
  return { memory: chosen.includes(memory), backup: chosen.includes(backup) };
}

export async function askWhatToErase(): Promise<Erase> {
  const items: (vscode.QuickPickItem & { erase: Erase })[] = [
    { erase: 'none', label: '$(cloud) Leave my uploads', detail: 'Your other machines go on syncing' },
    {
      erase: 'project',
      label: '$(trash) Erase this project’s uploads',
      detail: 'Its memory, backups and shared notes',
    },
    { erase: 'all', label: '$(trash) Erase all my uploads', detail: 'Of every project, from every machine' },
  ];
  const options = { title: 'Return to Local only', placeHolder: 'Memory on this machine stays as it is' };
  return (await answerOrCancel(vscode.window.showQuickPick(items, options))).erase;
}
