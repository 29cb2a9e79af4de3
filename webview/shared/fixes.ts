import type { Fix, ModelField } from '../../sidecar/protocol/fixes';
import type { Attention } from '../../sidecar/protocol/sidecar';
import { withFix } from '../../sidecar/wording/fixes';
import type { EditorProblem, ViewCommand } from './messages';

export interface FixButton {
  label: string;
  command: ViewCommand;
  argument?: object;
}

/** A problem as the editor shows it. */
export interface Advice {
  message: string;
  button?: FixButton;
}

export const TURN_ON: FixButton = { label: 'Turn Memory On', command: 'waymark.turnOn' };
export const CHOOSE_DISTILLER: FixButton = { label: 'Choose a Distiller', command: 'waymark.chooseDistiller' };
const PANEL: FixButton = { label: 'Open Project Panel', command: 'waymark.openPanel' };
const MODEL: FixButton = { label: 'Edit a Model', command: 'waymark.editModel' };
const ADD_MODEL: FixButton = { label: 'Add a Model', command: 'waymark.addModel' };
const SYNC: FixButton = { label: 'Manage Sync', command: 'waymark.manageSync' };
const DOCTOR: FixButton = { label: 'Run Doctor', command: 'waymark.doctor' };
const LOG: FixButton = { label: 'Show Log', command: 'waymark.showLog' };
const EMBEDDER: FixButton = { label: 'Choose an Embedder', command: 'waymark.chooseEmbedder' };
const REVIEW: FixButton = { label: 'Review', command: 'waymark.showSuggestions' };
export const CHANGE_CAP: FixButton = { label: 'Change the Daily Cap…', command: 'waymark.changeCap' };

/** The settings that the editor has a control for. */
const SETTING_BUTTONS: Partial<Record<string, FixButton>> = {
  'cap.usd': CHANGE_CAP,
  'cap.requests': CHANGE_CAP,
  'cap.tokens': CHANGE_CAP,
  'ingest.budgetRequests': PANEL,
  'ingest.budgetUsd': PANEL,
  'ingest.order': PANEL,
  'ingest.pauseSeconds': PANEL,
  'recall.enabled': PANEL,
  'recall.onPrompt': PANEL,
  'recall.onReply': PANEL,
  'recall.onAction': PANEL,
  'recall.time': PANEL,
  'walk.every': PANEL,
  'walk.tools': PANEL,
  'sync.backup': SYNC,
  'sync.localOnly': SYNC,
  'sync.memory': SYNC,
  'sync.name': SYNC,
};

/** Undefined for a field that the editor cannot change. */
const MODEL_FIELD_LABELS: Record<ModelField, string | undefined> = {
  name: undefined,
  key: 'Change the Key',
  keyCommand: undefined,
  address: 'Change the Address',
  modelId: 'Edit the Model',
  context: 'Change the Context Window',
  prices: 'Change the Prices',
};

type FixByAction = { [One in Fix as One['action']]: One };

const terminalOnly = () => undefined;

const BUTTONS: { [Action in keyof FixByAction]: (fix: FixByAction[Action]) => FixButton | undefined } = {
  'turn-on': () => TURN_ON,
  'run-doctor': () => DOCTOR,
  'show-log': () => LOG,
  'change-setting': ({ setting }) => SETTING_BUTTONS[setting],
  'choose-distiller': ({ seat }) => (seat ? { ...CHOOSE_DISTILLER, argument: { seat } } : CHOOSE_DISTILLER),
  'log-in': terminalOnly,
  'update-agent': terminalOnly,
  'add-model': () => ADD_MODEL,
  'edit-model': ({ model, field, adding }) => {
    if (adding) return ADD_MODEL;
    const label = field ? MODEL_FIELD_LABELS[field] : 'Edit the Model';
    // An unknown model id may also mean a wrong address, so the user gets the whole menu.
    const argument = { name: model, field: field === 'modelId' ? undefined : field };
    return label === undefined ? undefined : { ...MODEL, label, argument };
  },
  'test-model': ({ model }) => ({ label: 'Test It', command: 'waymark.testModel', argument: { name: model } }),
  'show-usage': () => ({ ...PANEL, label: 'Show Spend' }),
  ingest: () => ({ label: 'Ingest', command: 'waymark.ingest' }),
  'ingest-missed': () => ({ label: 'Distil Them…', command: 'waymark.ingest', argument: { missed: true } }),
  'ingest-file': terminalOnly,
  extract: terminalOnly,
  'stop-run': () => ({ ...PANEL, label: 'Show the Run' }),
  'continue-run': ({ raise }) => ({
    label: raise ? 'Raise the Budget…' : 'Continue the Run…',
    command: 'waymark.resumeRun',
  }),
  'list-notes': ({ all }) => (all ? undefined : { label: 'Find a Note', command: 'waymark.showNote' }),
  'review-suggestion': () => REVIEW,
  'review-rules': () => ({ label: 'Show Rules', command: 'waymark.reviewRules' }),
  'update-rule-file': ({ file }) => ({ label: `Update ${file}…`, command: 'waymark.writeRules', argument: { file } }),
  'forget-note': ({ note }) => ({
    label: 'Forget the Note…',
    command: 'waymark.forgetNotes',
    argument: { name: note },
  }),
  'remember-for-user': terminalOnly,
  'export-notes': terminalOnly,
  'undo-clean-up': terminalOnly,
  'list-recalls': terminalOnly,
  'use-local-embedder': () => EMBEDDER,
  'choose-embedder': () => EMBEDDER,
  'list-instructions': () => ({ label: 'Open an Instruction', command: 'waymark.editInstruction' }),
  'list-projects': terminalOnly,
  'link-project': terminalOnly,
  'link-with-notes': terminalOnly,
  'show-history-folders': () => ({ label: 'Assign a Folder', command: 'waymark.assignFolder' }),
  'connect-agent': () => ({ label: 'Connect Agents', command: 'waymark.connectAgents' }),
  'list-conversations': () => ({ label: 'Show History', command: 'waymark.showHistory' }),
  'unmark-private': ({ conversation }) => ({
    label: 'Unmark as Private…',
    command: 'waymark.unmarkPrivate',
    argument: { conversation },
  }),
  'list-checkpoints': () => ({ label: 'Choose a Checkpoint', command: 'waymark.restore' }),
  'undo-restore': ({ checkpoint }) => ({
    label: 'Undo the Restore',
    command: 'waymark.undoRestore',
    argument: { checkpoint },
  }),
  'set-up-sync': ({ withoutMemory }) =>
    withoutMemory ? undefined : { label: 'Set Up Sync', command: 'waymark.setUpSync' },
  'consent-to-sync': () => SYNC,
  'edit-connection-string': () => SYNC,
  'sync-now': () => ({ label: 'Sync Now', command: 'waymark.syncNow' }),
  'list-server-projects': () => ({ label: 'Join a Project', command: 'waymark.joinServerProject' }),
  'match-project': () => SYNC,
  'join-team': () => ({ label: 'Join a Team', command: 'waymark.shareNotes' }),
  'leave-team': () => SYNC,
  'list-shared-notes': () => SYNC,
};

/** Where to send the user when a problem carries no fix. */
const BUTTONS_BY_CODE: Partial<Record<string, FixButton>> = {
  'memory-off': TURN_ON,
  'no-seat': CHOOSE_DISTILLER,
  'no-window': CHOOSE_DISTILLER,
  'model-login': MODEL,
  'model-context': MODEL,
  'model-rejected': MODEL,
  'cap-reached': CHANGE_CAP,
  'run-busy': PANEL,
  'store-damaged': DOCTOR,
  internal: DOCTOR,
  'sidecar-unavailable': LOG,
  'sync-server': SYNC,
  'sync-denied': SYNC,
  'sync-passphrase': SYNC,
  disputed: REVIEW,
} satisfies Partial<Record<Attention['code'], FixButton>>;

function buttonFor<Action extends keyof FixByAction>(action: Action, fix: FixByAction[Action]): FixButton | undefined {
  return BUTTONS[action](fix);
}

/** Turns a problem's fix into a button. If the editor has no command for it, the message names the terminal's. */
export function advise({ code = '', message, fix }: EditorProblem): Advice {
  const button = fix ? buttonFor(fix.action, fix) : BUTTONS_BY_CODE[code];
  return button ? { message, button } : { message: withFix(message, fix) };
}

/** Puts a sentence before a problem's message, and keeps its code and fix. */
export function withLead(lead: string, { code, message, fix }: EditorProblem): EditorProblem {
  return { code, message: `${lead} ${message}`, fix };
}
