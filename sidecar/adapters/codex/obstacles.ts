import { asObject, isJsonObject } from '../../transcripts/json';
import type { Obstacle, SettingsView } from '../settings-dialect';

export const APPROVE_HOOKS =
  'Codex skips the hooks until you approve them. Start Codex, type /hooks, and trust the Waymark ones.';

export function obstacles(settings: SettingsView): Obstacle[] {
  const events = unapprovedEvents(settings);
  const disabled = { message: `Codex runs no hooks, because of "features.hooks" in ${settings.files.mcp}.` };
  return [
    ...(settings.inMcp('features', 'hooks') === false ? [disabled] : []),
    ...(events.length > 0 ? [{ message: APPROVE_HOOKS, events }] : []),
  ];
}

/** Codex skips a hook until the person has approved it, and records that by the hook's file, event and position. */
function unapprovedEvents({ inMcp, ours }: SettingsView): string[] {
  const approved = Object.entries(asObject(inMcp('hooks', 'state'))).flatMap(([key, state]) =>
    isJsonObject(state) && state.trusted_hash && state.enabled !== false ? key : [],
  );
  return ours.flatMap(({ event, path: [, , group, , index] }) => {
    const place = `hooks.json:${event.replace(/\B[A-Z]/g, '_$&').toLowerCase()}:${group ?? ''}:${index ?? ''}`;
    return approved.some((key) => key.endsWith(place)) ? [] : event;
  });
}
