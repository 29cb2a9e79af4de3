import { callsLauncher } from '../launcher-scripts';
import { fieldOf } from './jsonc-editor';

export const SERVER_NAME = 'waymark';

/** The command with which an agent starts an MCP server. */
export interface McpServerEntry {
  command: string;
  args: string[];
}

export const SERVER_REMOVED = `Remove the MCP server "${SERVER_NAME}"`;

export function serverAdded({ command, args }: McpServerEntry): string {
  return `Add the MCP server "${SERVER_NAME}": ${[command, ...args].join(' ')}`;
}

/** Whether an entry in an agent's settings starts our launcher. */
export function isOurServer(entry: unknown): boolean {
  const words = [fieldOf(entry, 'command'), fieldOf(entry, 'args')].flat();
  return words.some((word) => typeof word === 'string' && callsLauncher(word));
}
