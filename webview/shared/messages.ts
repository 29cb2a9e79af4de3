import type { Failure } from '../../sidecar/protocol/errors';
import type { Fix } from '../../sidecar/protocol/fixes';
import type { MethodName } from '../../sidecar/protocol/methods';
import type { Status } from '../../sidecar/protocol/sidecar';
import type { Scope, Target } from '../../sidecar/protocol/method-schema';

/**
 * Messages between the extension and its webviews. Both import this folder, so it uses neither `vscode` nor the DOM.
 */

export type ViewName = 'trail' | 'library' | 'panel' | 'history' | 'conversation';

/**
 * The only methods that a webview may call. Anything that handles keys or needs confirmation goes through a command.
 */
export const VIEW_METHODS = [
  'agents/connected',
  'checkpoints/list',
  'config/get',
  'config/set',
  'embedder/status',
  'history/memory',
  'history/rename',
  'history/search',
  'history/show',
  'history/watch',
  'library/list',
  'library/tools',
  'models/list',
  'models/test',
  'notes/aboutFile',
  'notes/remember',
  'notes/show',
  'projects/history',
  'recall/log',
  'recall/search',
  'recall/standing',
  'rules/drop',
  'rules/edit',
  'rules/keep',
  'rules/list',
  'rules/narrow',
  'run/continue',
  'run/control',
  'run/plan',
  'run/planRest',
  'run/setBudget',
  'run/start',
  'spend/usage',
  'walk/trail',
] as const satisfies MethodName[];
export type ViewMethod = (typeof VIEW_METHODS)[number];

/** The only commands that a webview may run. */
export const VIEW_COMMANDS = [
  'waymark.acceptSuggestions',
  'waymark.addModel',
  'waymark.assignFolder',
  'waymark.changeCap',
  'waymark.chooseDistiller',
  'waymark.chooseEmbedder',
  'waymark.chooseFolder',
  'waymark.cloneConversation',
  'waymark.connectAgents',
  'waymark.continueConversation',
  'waymark.deleteConversation',
  'waymark.disconnectAgents',
  'waymark.dismissRun',
  'waymark.dismissSuggestions',
  'waymark.doctor',
  'waymark.editInstruction',
  'waymark.editModel',
  'waymark.forgetNotes',
  'waymark.ingest',
  'waymark.joinServerProject',
  'waymark.keepConversationOpen',
  'waymark.manageSync',
  'waymark.markPrivate',
  'waymark.syncNow',
  'waymark.moveToUserScope',

  'waymark.openConversation',
  'waymark.openPanel',
  'waymark.pinNotes',
  'waymark.rejectNotes',
  'waymark.remember',
  'waymark.removeModel',
  'waymark.restore',
  'waymark.resumeRun',
  'waymark.reviewRules',
  'waymark.showBriefing',
  'waymark.setUpSync',
  'waymark.shareNotes',
  'waymark.showHandoff',
  'waymark.showHistory',
  'waymark.showLog',
  'waymark.showNote',
  'waymark.showSource',
  'waymark.showSuggestions',
  'waymark.testModel',
  'waymark.turnOff',
  'waymark.turnOn',
  'waymark.undoNotes',
  'waymark.redoNotes',
  'waymark.restoreNotes',
  'waymark.undoRestore',
  'waymark.undoRun',
  'waymark.unmarkPrivate',
  'waymark.unpinNotes',
  'waymark.writeRules',
  'workbench.action.files.openFolder',
  'workbench.trust.manage',
] as const;
export type ViewCommand = (typeof VIEW_COMMANDS)[number];

/** Names a note, and the folder whose project it is in. */
export interface NoteRef {
  name: string;
  scope: Scope;
  cwd: string;
}

/** A failure or a warning, from the sidecar or from the extension itself. */
export interface EditorProblem {
  code?: string;
  message: string;
  fix?: Fix;
}

export interface WindowState {
  trusted: boolean;
  /** The folder in focus. Absent in an empty window. */
  folder?: { name: string; target: Target };
  folders: number;
  status?: Status;
  /** Everything that is wrong now. */
  problems: EditorProblem[];
  /** Incremented whenever a view's data may have changed. */
  revision: number;
  /** Incremented, with `revision`, when files may have changed and made a note stale. */
  filesRevision: number;
}

export type LibraryTab = 'notes' | 'rules' | 'episodes';

/** The note, filter or tab that the library should show. `file` is an absolute path, which narrows the episodes. */
export type LibraryDestination =
  { note: NoteRef; edit?: boolean } | { show: 'suggested' } | { tab: LibraryTab; file?: string };

/** Names a conversation, by its key or its id, and the folder whose project it is in. */
export interface ConversationAddress {
  conversation: string;
  cwd: string;
}

/** What a conversation's tab should show: a message, or a replay from a turn. The next preview replaces a `preview`. */
export type ConversationLocation = ConversationAddress & { message?: string; replay?: number; preview?: boolean };

export type ToView =
  | { type: 'state'; state: WindowState }
  | { type: 'go'; destination: LibraryDestination }
  | { type: 'visit'; visit: ConversationLocation }
  | { type: 'rename'; conversation: string }
  | { type: 'answer'; id: number; result: unknown }
  | { type: 'failure'; id: number; failure: Failure };

export type FromView =
  | { type: 'ready' }
  | { type: 'title'; title: string }
  | { type: 'request'; id: number; method: ViewMethod; params: unknown }
  | { type: 'command'; id: number; command: ViewCommand; argument?: unknown };
