/** What keeps Claude Code from running hooks. One wrong value makes it drop a whole settings file. */
import { join } from 'node:path';
import * as z from 'zod';
import { asObject, isJsonObject, type JsonObject } from '../../transcripts/json';
import { readMetadataJson } from '../../transcripts/metadata-files';
import { rejectedValues } from '../rejected-values';
import type { Obstacle, ProgramRunner, SettingsView } from '../settings-dialect';

const NAME = 'Claude Code';
const HOOKLESS_MODES = ['CLAUDE_CODE_SIMPLE', 'CLAUDE_CODE_SAFE_MODE'];

/** The common settings that it is strict about. A faulty hook for any other event is only skipped. */
function strictSettings() {
  const timeout = z.number().positive().optional();
  const hook = z.discriminatedUnion('type', [
    z.object({ type: z.literal('command'), command: z.string(), timeout }),
    z.object({ type: z.enum(['prompt', 'agent', 'http', 'mcp_tool']), timeout }),
  ]);
  const guards = z.array(z.object({ matcher: z.string().optional(), hooks: z.array(hook) })).nullable();
  const rules = z.array(z.unknown());
  return z
    .object({
      hooks: z.object({ PreToolUse: guards, PermissionRequest: guards }).partial(),
      permissions: z.object({ allow: rules, ask: rules, deny: rules }).partial(),
      model: z.string(),
      outputStyle: z.string(),
      cleanupPeriodDays: z.number(),
      includeCoAuthoredBy: z.boolean(),
      statusLine: z.object({}),
      enabledPlugins: z.object({}),
    })
    .partial();
}

export function obstacles({ inHooks, files }: SettingsView): Obstacle[] {
  const issues = strictSettings().safeParse(inHooks()).error?.issues ?? [];
  const places = issues.map(({ path }) => path.join('.'));
  return [...rejectedValues(NAME, files.hooks, places), ...switchedOff(asObject(inHooks()), files.hooks)];
}

/** The local file overrides the shared one. */
export async function projectObstacles(folder: string): Promise<Obstacle[]> {
  const [shared, local] = [join(folder, '.claude', 'settings.json'), join(folder, '.claude', 'settings.local.json')];
  const { disableAllHooks, env } = await readMetadataJson(shared);
  const own = await readMetadataJson(local);
  const inherited = { disableAllHooks: !('disableAllHooks' in own) && disableAllHooks, env };
  return [...switchedOff(own, local), ...switchedOff(inherited, shared)];
}

function switchedOff({ disableAllHooks, env }: JsonObject, file: string): Obstacle[] {
  const modes = HOOKLESS_MODES.filter((name) => /^(?:1|true)$/i.test(String(asObject(env)[name])));
  return [...(disableAllHooks === true ? ['disableAllHooks'] : []), ...modes].map((setting) => ({
    message: `${NAME} runs no hooks, because of "${setting}" in ${file}.`,
  }));
}

/**
 * Has `claude doctor` judge the whole file. It is given a copy in an empty folder, so it has no login, and the copy
 * has no variables and no commands that fetch credentials.
 */
export async function askProgram({ inHooks, files }: SettingsView, program: ProgramRunner): Promise<Obstacle[]> {
  const isForLogin = ([name, value]: [string, unknown]) =>
    name === 'env' ? isJsonObject(value) : typeof value === 'string' && /(?:Helper|Refresh|Export)$/.test(name);
  const copy = Object.fromEntries(Object.entries(asObject(inHooks())).filter((entry) => !isForLogin(entry)));
  const report = await program(['doctor'], {
    files: { 'settings.json': JSON.stringify(copy) },
    variablesFor: (folder) => ({
      CLAUDE_CONFIG_DIR: folder,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
    }),
  });
  // It also lists the values that it merely skips.
  const places = [...report.matchAll(/(?<!managed-)settings\.json › (\S+): (.*)/g)].flatMap(
    ([, place = '', fault = '']) =>
      /\bExpected |nothing it sits in/.test(fault) && !/\b(?:ignored|skipped|dropped)\b/.test(fault) ? place : [],
  );
  return rejectedValues(NAME, files.hooks, places);
}
