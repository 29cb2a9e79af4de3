/** What keeps Codex from running hooks. One wrong value makes it drop the whole file of them. */
import { existsSync, realpathSync } from 'node:fs';
import * as z from 'zod';
import { sha256 } from '../../system/ids';
import { asObject, isJsonObject } from '../../transcripts/json';
import { words } from '../record-types';
import { rejectedValues } from '../rejected-values';
import type { Obstacle, SettingsView } from '../settings-dialect';

const APPROVE_HOOKS =
  'Codex skips the hooks until you approve them. Start Codex, type /hooks, and trust the Waymark ones.';

/** It ignores what is listed under any other name. */
const EVENTS = words(`SessionStart SessionEnd UserPromptSubmit Stop PreCompact PostCompact
  PreToolUse PostToolUse PermissionRequest SubagentStart SubagentStop`);
/** The fields whose part in an approval's hash is known. */
const HASHED_FIELDS = words('type command timeout server tool input');

function hooksFile() {
  const timeout = z.int().nonnegative().nullish();
  const hook = z.discriminatedUnion('type', [
    z.object({ type: z.literal('command'), command: z.string(), timeout }),
    z.object({ type: z.literal('mcp_tool'), server: z.string(), tool: z.string(), timeout }),
    z.object({ type: z.enum(['prompt', 'agent']) }),
  ]);
  const groups = z.array(z.object({ matcher: z.string().nullish(), hooks: z.array(hook).optional() })).optional();
  const hooks = z.object(Object.fromEntries([...EVENTS].map((event) => [event, groups])));
  return z.strictObject({ description: z.string().nullish(), hooks: hooks.optional() });
}

export function obstacles(settings: SettingsView): Obstacle[] {
  const { inHooks, inMcp, files } = settings;
  const issues = hooksFile().safeParse(inHooks()).error?.issues ?? [];
  const places = issues.flatMap((issue) => (issue.code === 'unrecognized_keys' ? issue.keys : issue.path.join('.')));
  const events = unapprovedEvents(settings);
  const disabled = { message: `Codex runs no hooks, because of "features.hooks" in ${files.mcp}.` };
  return [
    ...rejectedValues('Codex', files.hooks, places),
    ...(inMcp('features', 'hooks') === false ? [disabled] : []),
    ...(events.length > 0 ? [{ message: APPROVE_HOOKS, events }] : []),
  ];
}

const realPath = (path: string) => (existsSync(path) ? realpathSync.native(path) : path);

/** Codex records an approval by the hook's file, event and position, with a hash of the hook as it then was. */
function unapprovedEvents({ inHooks, inMcp, ours, files, firedSinceChange }: SettingsView): string[] {
  const states = Object.entries(asObject(inMcp('hooks', 'state')));
  const hooks = ours.map(({ event, path }) => {
    const name = event.replace(/\B[A-Z]/g, '_$&').toLowerCase();
    const place = `:${name}:${path[2] ?? ''}:${path[4] ?? ''}`;
    const isHere = (key: string) =>
      key.endsWith(place) && realPath(key.slice(0, -place.length)) === realPath(files.hooks);
    const { trusted_hash: trusted, enabled } = asObject(states.find(([key]) => isHere(key))?.[1]);
    const hash = hashOf(name, inHooks(...path.slice(0, 3), 'matcher'), inHooks(...path));
    return { event, approved: enabled === false ? undefined : trusted, hash };
  });
  // Hooks that run although no hash matches show a Codex that hashes in another way.
  const hashesCount = !firedSinceChange || hooks.some(({ approved, hash }) => hash && approved === hash);
  return hooks.flatMap(({ event, approved, hash }) =>
    !approved || (hashesCount && hash && approved !== hash) ? event : [],
  );
}

/** Undefined for a hook with options of the user's own. */
function hashOf(event: string, matcher: unknown, hook: unknown): string | undefined {
  if (!isJsonObject(hook) || !hook.timeout || Object.keys(hook).some((name) => !HASHED_FIELDS.has(name)))
    return undefined;
  const identity = { event_name: event, matcher, hooks: [hook.type === 'command' ? { ...hook, async: false } : hook] };
  const withSortedKeys = (_: string, value: unknown) =>
    isJsonObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  return `sha256:${sha256(JSON.stringify(identity, withSortedKeys))}`;
}
