import * as vscode from 'vscode';
import { unlessSwitchedOff } from '../sidecar/connect/switched-off';
import { failureOf, WaymarkError } from '../sidecar/protocol/errors';
import { waymarkHome } from '../sidecar/connect/home';
import type { Status } from '../sidecar/protocol/sidecar';
import type { Target } from '../sidecar/protocol/method-schema';
import type { EditorProblem } from '../webview/shared/messages';
import { coalesce } from './coalesce';
import { ContextKeys } from './context-keys';
import { Folders } from './folders';
import type { Host, WindowProblemSource } from './host';
import { SidecarLink } from './link/sidecar-link';

type Complete = Parameters<Host['serveCompletions']>[0];

/** Owns the window's connection to the sidecar, attaches its folders, and holds the status of the folder in focus. */
export class WorkspaceHost implements Host {
  readonly folders = new Folders();
  readonly log = vscode.window.createOutputChannel('Waymark', { log: true });
  /** The problems that only this window can know of, by source. */
  readonly warnings = new Map<WindowProblemSource, EditorProblem>();

  /** Incremented on each status refresh, which follows every change in the sidecar. */
  revision = 0;
  /** Incremented when a file is saved or the window regains focus, since files may have changed. */
  filesRevision = 0;

  private readonly connected = new vscode.EventEmitter<void>();
  private readonly statusChanged = new vscode.EventEmitter<Status | undefined>();
  private readonly warningsChanged = new vscode.EventEmitter<void>();
  readonly onConnect = this.connected.event;
  readonly onStatus = this.statusChanged.event;
  readonly onWarnings = this.warningsChanged.event;

  private latest?: Status;
  private recall = false;
  private readonly contextKeys = new ContextKeys();
  private readonly foldersOn = new Set<string>();
  private readonly attached = new Set<string>();
  private complete: Complete = () => Promise.reject(new Error('this editor offers no language models'));
  private readonly link = new SidecarLink({
    open: async () =>
      (await import('./link/client')).openClient({
        home: waymarkHome(),
        script: this.context.asAbsolutePath('dist/sidecar.js'),
        log: this.log,
        errorOf: ({ code, message, fix }) => new WaymarkError(code, message, fix),
        complete: (request, token) => this.complete(request, token),
      }),
    onConnect: () => {
      this.attached.clear();
      void this.refresh();
      this.connected.fire();
    },
    onFailure: (failure) => {
      if (failure) this.log.error(failure.message);
      this.warn('sidecar', failure);
    },
  });

  constructor(readonly context: vscode.ExtensionContext) {
    context.subscriptions.push(
      this.link,
      this.folders,
      this.log,
      this.connected,
      this.statusChanged,
      this.warningsChanged,
      this.on('status/changed', () => void this.refresh()),
      this.on('recall/logged', () => void this.refresh()),
      vscode.workspace.onDidSaveTextDocument(() => this.filesChanged()),
      vscode.window.onDidChangeWindowState(({ focused }) => focused && this.filesChanged()),
      this.on('run/changed', (run) => {
        if (this.latest && (run.active || run.project.id === this.latest.project?.id))
          this.show({ ...this.latest, run });
        if (!run.active) void this.refresh();
      }),
      this.folders.onChange(() => {
        this.show(undefined);
        this.start();
      }),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.start()),
    );
  }

  /** Connects in the background, once there is a trusted folder to connect for. */
  start(): void {
    if (vscode.workspace.isTrusted) void this.refresh();
  }

  readonly request: Host['request'] = unlessSwitchedOff((method, params, signal) =>
    vscode.workspace.isTrusted
      ? this.link.request(method, params, signal)
      : Promise.reject(
          new WaymarkError('forbidden', 'Waymark is off in Restricted Mode. Trust this workspace to use it.'),
        ),
  );

  readonly on: Host['on'] = (event, listener) => vscode.Disposable.from(this.link.on(event, listener));

  readonly serveCompletions = (complete: Complete): void => {
    this.complete = complete;
  };

  readonly target = (resource?: vscode.Uri): Target | undefined => this.folders.target(resource);

  readonly status = (): Status | undefined => this.latest;

  /** The window's own problems, then the sidecar's list. */
  problems(): EditorProblem[] {
    return [...this.warnings.values(), ...(this.latest?.attention ?? [])];
  }

  readonly warn = (source: WindowProblemSource, problem?: EditorProblem): void => {
    if (JSON.stringify(this.warnings.get(source)) === JSON.stringify(problem)) return;
    if (problem) this.warnings.set(source, problem);
    else this.warnings.delete(source);
    this.warningsChanged.fire();
  };

  /** Reads every folder's status afresh, and attaches those that are on. */
  readonly refresh = coalesce(async () => {
    const faults = await Promise.all(
      this.folders.all().map(({ uri }) => this.refreshFolder({ cwd: uri.fsPath }).then(() => undefined, failureOf)),
    );
    // `SidecarLink` reports a lost sidecar itself.
    this.warn(
      'status',
      faults.find((fault) => fault && fault.code !== 'sidecar-unavailable'),
    );
  });

  isOn(resource: vscode.Uri): boolean {
    return this.foldersOn.has(this.target(resource)?.cwd ?? '');
  }

  private filesChanged(): void {
    this.filesRevision++;
    if (this.foldersOn.size > 0) void this.refresh();
  }

  private async refreshFolder(target: Target): Promise<void> {
    const status = await this.request('sidecar/status', { target });
    this.foldersOn[status.on ? 'add' : 'delete'](target.cwd);
    const attachment = JSON.stringify([target.cwd, status.project?.id]);
    if (status.on && !this.attached.has(attachment)) {
      await this.request('projects/attach', { target, catchUp: true });
      this.attached.add(attachment);
    }
    if (target.cwd !== this.target()?.cwd) return;
    const { settings } = await this.request('config/get', { target, name: 'recall.enabled' });
    if (target.cwd !== this.target()?.cwd) return;
    this.revision++;
    this.recall = settings[0]?.value === true;
    this.show(this.withLaterRun(status));
  }

  /** Keeps the newer run state, since a run's events can arrive before the reply to an earlier status request. */
  private withLaterRun(status: Status): Status {
    const known = this.latest?.pid === status.pid ? this.latest.run : undefined;
    return known && known.id === status.run?.id && known.revision > status.run.revision
      ? { ...status, run: known }
      : status;
  }

  private show(status: Status | undefined): void {
    this.latest = status;
    this.contextKeys.set(status, this.recall);
    this.statusChanged.fire(status);
  }
}
