import { join } from 'node:path';
import { asObject, textsOf } from '../../transcripts/json';
import { readMetadataJson } from '../../transcripts/metadata-files';
import type { Obstacle, SettingsView } from '../settings-dialect';

/** What Gemini CLI lists the hooks as, and disables them by. */
export const HOOK_NAME = 'waymark';

export const obstacles = ({ inHooks, files }: SettingsView) => switchedOff(inHooks('hooksConfig'), files.hooks);

export async function projectObstacles(folder: string): Promise<Obstacle[]> {
  const file = join(folder, '.gemini', 'settings.json');
  return switchedOff((await readMetadataJson(file)).hooksConfig, file);
}

function switchedOff(config: unknown, file: string): Obstacle[] {
  const { enabled, disabled } = asObject(config);
  if (enabled === false) return [{ message: `Gemini CLI runs no hooks, because of "hooksConfig.enabled" in ${file}.` }];
  const message = `Gemini CLI skips the hooks, because "hooksConfig.disabled" in ${file} lists "${HOOK_NAME}".`;
  return textsOf(disabled).includes(HOOK_NAME) ? [{ message }] : [];
}
