import { userInfo } from 'node:os';
import * as vscode from 'vscode';
import { WaymarkError, type Failure } from '../../sidecar/protocol/errors';
import type { Target } from '../../sidecar/protocol/method-schema';
import { plural } from '../../sidecar/wording/format';
import { answerOrCancel, askText, confirm, notifyProblem, notify, withProgress } from '../commands/dialogs';
import { noteItem } from '../commands/note-picker';
import type { Host } from '../host';
import { plainLabel } from '../plain-text';
import { withLead } from '../../webview/shared/fixes';
import { connectWithRetry } from './connect-with-retry';
import { askForPassphrase, askForUrl } from './questions';

export async function joinTeam(host: Host, target: Target): Promise<void> {
  const title = 'Join a team';
  const { localOnly } = await host.request('sync/status', { target });
  if (localOnly)
    await confirm(
      'Turn Local only off?',
      'A team needs a server. Only the notes that you choose go there.',
      'Turn Off',
    );
  const url = await askForUrl(title);
  const space = await askText(title, 'The name of the team’s space. It is created if it does not exist.', {
    validateInput: (text) =>
      /^[a-z0-9_]{1,48}$/.test(text.trim()) ? undefined : 'Use lower-case letters, digits and underscores.',
  });
  const passphrase = await askForPassphrase(title, 'The team’s passphrase.');
  const author = await askText(title, 'The name that teammates see on your notes.', { value: userInfo().username });
  if (localOnly) await host.request('config/set', { target, name: 'sync.localOnly', value: false });
  const { created, team } = await connectWithRetry(title, { url, passphrase }, (secrets, signal) =>
    host.request('team/join', { target, ...secrets, space, author }, signal),
  );
  const done = created
    ? `Created ${space}.`
    : `Joined ${space}, with ${plural(team?.received ?? 0, 'note')} from teammates.`;
  notify(done, { label: 'Share Notes', command: 'waymark.shareNotes' });
}

/** The ticked notes are the shared ones, so clearing a tick takes a note back. */
export async function shareNotes(host: Host, target: Target): Promise<void> {
  if (!(await host.request('sync/status', { target })).team) return joinTeam(host, target);
  const [{ notes }, listed] = await Promise.all([
    host.request('notes/list', { target }),
    host.request('team/list', { target }),
  ]);
  if (notes.length === 0) throw new WaymarkError('not-found', 'This project has no notes to share yet.');
  const shared = new Map(listed.notes.filter(({ own }) => own).map((note) => [note.name, note]));
  const items = notes.map((note) => ({
    ...noteItem({ ...note, scope: 'project' }),
    ...(shared.get(note.name)?.outdated && { description: 'changed here since; ticked, the team gets this wording' }),
    picked: shared.has(note.name),
  }));
  const options = {
    title: 'Share notes with the team',
    placeHolder: 'Teammates get the ticked notes, and no conversation',
  };
  const chosen = await answerOrCancel(
    vscode.window.showQuickPick(items, { ...options, canPickMany: true, matchOnDetail: true }),
  );
  const ticked = new Set(chosen.map(({ note }) => note.name));
  const changes = {
    share: [...ticked].filter((name) => shared.get(name)?.outdated ?? true),
    unshare: [...shared.keys()].filter((name) => !ticked.has(name)),
  };
  let failure: Failure | undefined;
  for (const act of ['share', 'unshare'] as const) {
    const names = changes[act];
    if (names.length > 0)
      ({ failure } = await withProgress('Sharing', (signal) => host.request(`team/${act}`, { target, names }, signal)));
  }
  if (failure) notifyProblem(withLead('The team will see this after the next sync.', failure));
  else notify(`You share ${plural(ticked.size, 'note')} with the team.`);
}

export async function showTeamNotes(host: Host, target: Target): Promise<void> {
  const items = (await host.request('team/list', { target })).notes
    .filter(({ own }) => !own)
    .map((note) => ({
      ...noteItem({ ...note, scope: 'project' }),
      description: plainLabel(`${note.kind}, shared by ${note.author}`),
    }));
  const { note } = await answerOrCancel(
    vscode.window.showQuickPick(items, { title: 'Teammates’ notes', matchOnDetail: true }),
  );
  await vscode.window.showInformationMessage(plainLabel(note.name), { modal: true, detail: note.body });
}

export async function leaveTeam(host: Host, target: Target): Promise<void> {
  const items = [
    { label: 'Leave my notes with the team', erase: false },
    { label: 'Take my notes back', erase: true },
  ];
  const options = { title: 'Leave the team', placeHolder: 'Teammates’ notes are removed from this machine' };
  const { erase } = await answerOrCancel(vscode.window.showQuickPick(items, options));
  await withProgress('Leaving the team', (signal) => host.request('team/leave', { target, erase }, signal));
  notify('You have left the team.');
}
