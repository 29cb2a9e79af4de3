import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { SETUP_STEPS, type SetupStep } from '../sidecar/protocol/setup-steps';
import type { Status } from '../sidecar/protocol/sidecar';
import { coalesce } from './coalesce';
import type { Host } from './host';

/** The folders of this workspace whose briefing has been shown. */
const BRIEFED = 'briefedFolders';
/** Registering takes the editor five seconds at most. */
const REGISTRATION_TRIES = 60;

/** The manifest has the last step twice, and shows the one that suits an editor with or without chat participants. */
const manifestIds = (step: SetupStep) => (step === 'briefing' ? [step, 'briefingWithChat'] : [step]);

/**
 * Keeps the walkthrough's ticks true of the project in focus. The editor remembers a tick for good and for every
 * project, so a step that is not done has to be unticked.
 */
export class Walkthrough {
  private statusSeen?: string;

  constructor(private readonly host: Host) {
    host.context.subscriptions.push(
      host.onStatus((status) => this.follow(status)),
      // An agent's settings are not in the status, and may have been changed from a terminal.
      vscode.window.onDidChangeWindowState(({ focused }) => focused && host.status() && this.update()),
    );
  }

  async open(): Promise<void> {
    const open = () => vscode.commands.executeCommand('workbench.action.openWalkthrough', this.id, false);
    await open();
    // The editor registers walkthroughs in the background, once one is asked for, and shows its own until then.
    for (let tries = REGISTRATION_TRIES; tries > 0 && !(await this.mark('briefing', false)); tries--) await sleep(100);
    await open();
    // The editor does not tick a step that was done before its first walkthrough opened.
    await this.update();
  }

  async briefingShown(): Promise<void> {
    const { host } = this;
    if (!host.status()?.on) return;
    await host.context.workspaceState.update(BRIEFED, [...new Set([...this.briefedFolders(), host.target()?.cwd])]);
    await this.update();
  }

  readonly update = coalesce(async () => {
    const done = await this.stepsDone();
    for (const step of SETUP_STEPS) {
      const isDone = done.includes(step);
      await vscode.commands.executeCommand('setContext', `waymark.setup.${step}`, isDone);
      for (const id of manifestIds(step)) await this.mark(id, isDone);
    }
  });

  private get id(): string {
    return `${this.host.context.extension.id}#start`;
  }

  /** False while the editor does not know the step. */
  private mark(step: string, isDone: boolean): Thenable<boolean> {
    const command = isDone ? 'welcome.markStepComplete' : 'welcome.markStepIncomplete';
    return vscode.commands.executeCommand(command, `${this.id}#${step}`).then(
      () => true,
      () => false,
    );
  }

  /** The status changes several times a second during a run, and seldom in a way that bears on a step. */
  private follow(status: Status | undefined): void {
    if (!status) return;
    const { pid, project, on, seats, owed, notes, episodes, run } = status;
    const seen = JSON.stringify([pid, project?.id, on, seats, owed === 0, notes + episodes > 0, run?.active, run?.id]);
    if (seen !== this.statusSeen) void this.update();
    this.statusSeen = seen;
  }

  private async stepsDone(): Promise<SetupStep[]> {
    const target = this.host.target();
    const state = target && (await this.host.request('setup/state', { target }).catch(() => undefined));
    if (!state) return [];
    const briefed = state.done.includes('consent') && this.briefedFolders().includes(target.cwd);
    return briefed ? [...state.done, 'briefing'] : state.done;
  }

  private briefedFolders(): string[] {
    return this.host.context.workspaceState.get<string[]>(BRIEFED, []);
  }
}
