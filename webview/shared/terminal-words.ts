/** The sidecar's messages quote terminal commands, and a person in the editor may not have `waymark` on their path. */

/** By how a terminal command begins, the palette's command that does the same. The first match counts. */
export const PALETTE_TITLES: [begins: string, title: string][] = [
  ['on', 'Turn Memory On'],
  ['seat', 'Choose a Distiller'],
  ['model add', 'Add a Model'],
  ['model edit', 'Edit a Model'],
  ['ingest', 'Ingest History'],
  ['run status', 'Open Project Panel'],
  ['run stop', 'Stop After This Conversation'],
  ['usage', 'Open Project Panel'],
  ['project history', 'Open Project Panel'],
  ['config set cap.', 'Open Project Panel'],
  ['config set recall.enabled', 'Toggle Recall'],
  ['config set sync.', 'Manage Sync, Backup and Team Memory'],
  ['list', 'Show a Note'],
  ['show', 'Show a Note'],
  ['accept', 'Accept a Suggestion'],
  ['dismiss', 'Dismiss a Suggestion'],
  ['forget', 'Forget a Note'],
  ['history list', 'Show History'],
  ['history checkpoints', 'Restore Files to Before a Message'],
  ['history restore', 'Undo the Last Restore'],
  ['install', 'Connect Agents'],
  ['sync setup', 'Set Up Sync'],
  ['team join', 'Share Notes with the Team'],
  ['team', 'Manage Sync, Backup and Team Memory'],
  ['doctor', 'Doctor'],
];

/** What these options do, the palette's command does not. */
const TERMINAL_ONLY = /--key-command|--no-memory/;

const startsWithWords = (command: string, begins: string) =>
  `${command} `.startsWith(begins.endsWith('.') ? begins : `${begins} `);

/** Names the palette's command in place of each terminal command that has one. */
export function inEditorWords(message: string): string {
  return message.replace(/(?<!give its path to )"waymark ([^"]+)"/g, (quoted, command: string) => {
    const [, title] = PALETTE_TITLES.find(([begins]) => startsWithWords(command, begins)) ?? [];
    return title === undefined || TERMINAL_ONLY.test(command) ? quoted : `"Waymark: ${title}"`;
  });
}

/** Keeps the cause, and any advice that does not name a terminal command. */
export function withoutCommands(message: string): string {
  const [cause = '', ...advice] = message.split(/(?<=\.) (?=[A-Z"])/);
  return [cause, ...advice.filter((sentence) => !sentence.includes('"waymark '))].join(' ');
}
