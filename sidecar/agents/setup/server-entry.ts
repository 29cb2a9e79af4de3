import { callsLauncher } from '../launcher-scripts';
import { fieldOf } from './json-text';

export const SERVER_NAME = 'waymark';

/** How an agent starts an MCP server. Some want further fields. */
export interface Server {
  command: string;
  args: string[];
}

export const SERVER_REMOVED = `Remove the MCP server "${SERVER_NAME}"`;

export function serverAdded({ command, args }: Server): string {
  return `Add the MCP server "${SERVER_NAME}": ${[command, ...args].join(' ')}`;
}

/** Whether an entry in an agent's settings starts our launcher. */
export function isOurServer(entry: unknown): boolean {
  const words = [fieldOf(entry, 'command'), fieldOf(entry, 'args')].flat();
  return words.some((word) => typeof word === 'string' && callsLauncher(word));
}
