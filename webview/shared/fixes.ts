import type { Attention } from '../../sidecar/protocol/sidecar';
import type { ViewCommand } from './messages';
import { inEditorWords, withoutCommands } from './terminal-words';

export interface Fix {
  label: string;
  command: ViewCommand;
  argument?: object;
}

const DISTILLER: Fix = { label: 'Choose a Distiller', command: 'waymark.chooseDistiller' };
const PANEL: Fix = { label: 'Open Project Panel', command: 'waymark.openPanel' };
const MODEL: Fix = { label: 'Edit a Model', command: 'waymark.editModel' };
const SYNC: Fix = { label: 'Manage Sync', command: 'waymark.manageSync' };
const DOCTOR: Fix = { label: 'Run Doctor', command: 'waymark.doctor' };

const FIXES: Partial<Record<Attention['code'], Fix>> = {
  'memory-off': { label: 'Turn Memory On', command: 'waymark.turnOn' },
  'no-seat': DISTILLER,
  'no-window': DISTILLER,
  'model-login': MODEL,
  'model-context': MODEL,
  'model-rejected': MODEL,
  'cap-reached': PANEL,
  'run-busy': PANEL,
  'store-damaged': DOCTOR,
  internal: DOCTOR,
  'sidecar-unavailable': { label: 'Show Log', command: 'waymark.showLog' },
  'sync-server': SYNC,
  'sync-denied': SYNC,
  'sync-passphrase': SYNC,
  disputed: { label: 'Review', command: 'waymark.showSuggestions' },
};

/** A refused or missing key leads straight to the box for a new one. */
export function keyFix(message: string): Fix | undefined {
  const name = /"waymark model edit ([^"]+) --key-stdin"/.exec(message)?.[1];
  return name === undefined ? undefined : { ...MODEL, label: 'Change the Key', argument: { name, change: 'Key' } };
}

/** The sidecar words its advice for the terminal. Where a button can do the same, that sentence gives way to it. */
export function advise({ code, message }: Attention): { message: string; fix?: Fix } {
  const fix = keyFix(message) ?? FIXES[code];
  if (!fix) return { message: inEditorWords(message) };
  // These lead to a menu, so the advice is needed to say what to choose there.
  return { message: fix === MODEL || fix === SYNC ? inEditorWords(message) : withoutCommands(message), fix };
}
