import type * as vscode from 'vscode';
import type { Connection } from '../sidecar/connect/connection';
import type { Events } from '../sidecar/protocol/methods';
import type { Status } from '../sidecar/protocol/sidecar';
import type { Target } from '../sidecar/protocol/method-schema';
import type { EditorCompletion } from '../sidecar/protocol/walks';
import type { EditorProblem } from '../webview/shared/messages';

/**
 * What the sidecar cannot report: that it is out of reach, that asking for its status failed, and that a question in this
 * window waits for an answer.
 */
export type WindowProblemSource = 'sidecar' | 'status' | 'consent';

/** The services that each feature of the extension uses. It reconnects to the sidecar automatically. */
export interface Host {
  context: vscode.ExtensionContext;
  /** Connects if need be. Rejects with a `WaymarkError`, as it does in an untrusted workspace. */
  request: Connection['request'];
  on<E extends keyof Events>(event: E, listener: (params: Events[E]) => void): vscode.Disposable;
  /** Fires on every connection, so that a feature can send its state to a restarted sidecar. */
  onConnect: vscode.Event<void>;
  /** Answers the sidecar when it calls one of the editor's models. */
  serveCompletions(complete: (request: EditorCompletion, token: vscode.CancellationToken) => Promise<string>): void;
  /** The project of a file, else of the folder in focus. Undefined in an empty window. */
  target(resource?: vscode.Uri): Target | undefined;
  /** The latest status of the project in focus. */
  status(): Status | undefined;
  onStatus: vscode.Event<Status | undefined>;
  /** Adds a problem to the sidecar's. Call it again with only `source` as soon as the problem is gone. */
  warn(source: WindowProblemSource, problem?: EditorProblem): void;
}
