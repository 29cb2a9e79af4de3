import type { SettingsFileChange } from '../protocol/agents';

const ACTIONS: Record<SettingsFileChange['action'], string> = { create: 'Create', edit: 'Edit', delete: 'Delete' };

/** What connecting or disconnecting does to an agent's files, as the terminal and the editor both show it. */
export function describeChanges(changes: readonly SettingsFileChange[]): string {
  return changes
    .flatMap(({ path, action, details }) => [`${ACTIONS[action]} ${path}`, ...details.map((detail) => `  - ${detail}`)])
    .join('\n');
}
