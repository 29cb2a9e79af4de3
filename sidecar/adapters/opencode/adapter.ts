import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type JsonObject, asObject, objectsIn } from '../../transcripts/json';
import type { AgentAdapter } from '../adapter';
import { CONVERSATION_EVENTS } from '../hook-dialect';
import type { Obstacle, SettingsView } from '../settings-dialect';
import { database } from './database';
import { opencode } from './format';
import { isScripted, promptSpans } from './prompts';

export const adapter: AgentAdapter = {
  formats: [opencode],
  layouts: [{ routes: [[]], file: /\.db$/ }],
  database,
  instructionFiles: ['AGENTS.md'],
  hooks: {
    // These are the names under which `plugin.ts` reports OpenCode's own events.
    events: { ...CONVERSATION_EVENTS, SessionEnd: 'end', SubagentStart: 'subagent', PostToolUse: 'action' },
    tools: { command: ['bash'], edit: ['edit', 'multiedit', 'write', 'apply_patch'] },
    limitBytes: 30_000,
    timeout: 10_000,
    silentAfterCompaction: true,
    read: (input) => ('parts' in input ? withPrompt(input) : input),
    output: ({ context, message }) => ({ context, message }),
  },
  settings: {
    hooks: {
      source: (hook) =>
        `const HOOK = ${JSON.stringify(hook)};\n${readFileSync(join(__dirname, 'opencode-plugin.mjs'), 'utf8')}`,
    },
    server: { table: 'mcp', entry: ({ command, args }) => ({ type: 'local', command: [command, ...args] }) },
    foundBy: 'mcp',
    obstacles,
  },
};

/** A prompt with none of the person's words, such as a bare slash command, still gets the briefing. */
function withPrompt(input: JsonObject): JsonObject {
  const spans = promptSpans(objectsIn(input.parts), isScripted(asObject(input.session)));
  const prompt = spans.flatMap(({ voice, text }) => (voice === 'program' ? [] : text)).join('\n');
  return { ...input, prompt, ...(prompt.trim() === '' && { hook_event_name: 'SessionStart' }) };
}

/** OpenCode writes `.gitignore` at its first start, and then fetches a package that it waits for before loading any plugin. */
function obstacles({ files }: SettingsView): Obstacle[] {
  const folder = dirname(files.mcp);
  if (!existsSync(join(folder, '.gitignore')) || existsSync(join(folder, 'node_modules'))) return [];
  const message =
    `OpenCode has not been able to fetch @opencode-ai/plugin into ${folder}. With any plugin installed, it waits about a minute for that at each start. ` +
    'Start it once with the npm registry in reach, or set npm_config_fetch_retries=0 in its environment.';
  return [{ message, events: [] }];
}
