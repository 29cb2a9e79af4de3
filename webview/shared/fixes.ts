import type { Attention } from '../../sidecar/protocol/sidecar';
import type { ViewCommand } from './messages';

export interface Fix {
  label: string;
  command: ViewCommand;
}

const DISTILLER: Fix = { label: 'Choose a Distiller', command: 'waymark.chooseDistiller' };
const PANEL: Fix = { label: 'Open Project Panel', command: 'waymark.openPanel' };
const MODEL: Fix = { label: 'Edit a Model', command: 'waymark.editModel' };
const DOCTOR: Fix = { label: 'Run Doctor', command: 'waymark.doctor' };

const FIXES: Partial<Record<Attention['code'], Fix>> = {
  'memory-off': { label: 'Turn Memory On', command: 'waymark.turnOn' },
  'no-seat': DISTILLER,
  'no-window': DISTILLER,
  'model-login': MODEL,
  'model-context': MODEL,
  'cap-reached': PANEL,
  'run-busy': PANEL,
  'store-damaged': DOCTOR,
  internal: DOCTOR,
  'sidecar-unavailable': { label: 'Show Log', command: 'waymark.showLog' },
  disputed: { label: 'Review', command: 'waymark.showSuggestions' },
};

/** The sidecar words its advice for the terminal. Where a button can do the same, that sentence gives way to it. */
export function advise({ code, message }: Attention): { message: string; fix?: Fix } {
  const fix = FIXES[code];
  return fix ? { message: withoutCommands(message), fix } : { message };
}

/** Keeps the cause, and any advice that does not name a terminal command. */
export function withoutCommands(message: string): string {
  const [cause = '', ...advice] = message.split(/(?<=\.) (?=[A-Z"])/);
  return [cause, ...advice.filter((sentence) => !sentence.includes('"waymark '))].join(' ');
}
