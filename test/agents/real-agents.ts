import { execFile } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { jsonLines } from '../support/conversations';

const CACHE = process.env.WAYMARK_TEST_CACHE ?? join(homedir(), '.cache', 'waymark-test');
const PORT = 18080;
const MODEL = `http://127.0.0.1:${PORT}`;

/** One of the programs that `.ci/install-agents` installs. No agent on this machine's PATH is ever run. */
export function installed(...parts: string[]) {
  const path = join(CACHE, ...parts);
  if (!existsSync(path)) throw new Error(`There is no ${path}. Run .ci/install-agents.`);
  return path;
}

const CODEX_CONFIG = `model_provider = "mock"
check_for_update_on_startup = false

[model_providers.mock]
name = "mock"
base_url = "${MODEL}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"

[analytics]
enabled = false

[feedback]
enabled = false

[features]
plugins = false
apps = false
`;

const GEMINI_SETTINGS = {
  security: { auth: { selectedType: 'gemini-api-key' } },
  privacy: { usageStatisticsEnabled: false },
  general: { enableAutoUpdate: false },
};

const OPENCODE_CONFIG = {
  model: 'mock/mock',
  agent: { title: { disable: true } },
  provider: {
    mock: {
      npm: '@ai-sdk/anthropic',
      options: { baseURL: `${MODEL}/v1`, apiKey: 'dummy' },
      models: { mock: { limit: { context: 200_000, output: 4000 } } },
    },
  },
};

/** OpenCode fetches a package for plugins into its config folder, unless these files say that it is there. */
function configureOpenCode(box) {
  const folder = join(box.env.XDG_CONFIG_HOME ?? join(box.user, '.config'), 'opencode');
  const lock = { packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } } };
  box.write(join(folder, 'opencode.json'), JSON.stringify(OPENCODE_CONFIG, null, 2));
  box.write(join(folder, 'package-lock.json'), JSON.stringify(lock));
  mkdirSync(join(folder, 'node_modules'));
}

const AGENTS = {
  'claude-code': {
    program: 'claude',
    args: (prompt) => ['-p', prompt],
    env: {
      ANTHROPIC_BASE_URL: MODEL,
      ANTHROPIC_API_KEY: 'dummy',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_TELEMETRY: '1',
      DISABLE_ERROR_REPORTING: '1',
      DISABLE_AUTOUPDATER: '1',
    },
  },
  codex: { program: 'codex', args: (prompt) => ['exec', prompt], env: { MOCK_KEY: 'dummy' } },
  copilot: {
    folder: 'copilot',
    program: 'copilot',
    args: (prompt) => ['-p', prompt, '--allow-all-tools'],
    env: {
      COPILOT_OFFLINE: 'true',
      COPILOT_AUTO_UPDATE: 'false',
      COPILOT_PROVIDER_BASE_URL: `${MODEL}/v1`,
      COPILOT_MODEL: 'mock',
      // It takes seconds to unpack itself, so all tests share the result.
      XDG_CACHE_HOME: join(CACHE, 'copilot', 'unpacked'),
    },
  },
  gemini: {
    program: 'gemini',
    args: (prompt) => ['-m', 'gemini-2.5-flash', '-p', prompt],
    env: { GEMINI_API_KEY: 'dummy', GOOGLE_GEMINI_BASE_URL: MODEL, GEMINI_CLI_TRUST_WORKSPACE: 'true' },
  },
  opencode: {
    folder: 'opencode',
    program: 'opencode',
    args: (prompt) => ['run', prompt],
    env: { OPENCODE_DISABLE_MODELS_FETCH: '1', OPENCODE_DISABLE_AUTOUPDATE: '1' },
  },
};

/** Runs a program on a pseudo-terminal, so that it shows the screens that a person sees. */
function inTerminal(command, args) {
  const line = [command, ...args].map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ');
  return { command: 'script', args: ['-qec', `stty cols 160 rows 60; TERM=xterm-256color exec ${line}`, '/dev/null'] };
}

/** Sets a sandbox up with the real agents, which run with no network, a cleared environment and a mock model. */
export function realAgents(box) {
  const codexConfig = box.write(join(box.env.CODEX_HOME, 'config.toml'), CODEX_CONFIG);
  box.write(join(box.user, '.gemini', 'settings.json'), JSON.stringify(GEMINI_SETTINGS, null, 2));
  configureOpenCode(box);
  box.git(box.project, 'init');
  const temporary = join(box.root, 'tmp');
  mkdirSync(temporary);

  async function run(
    agent,
    args,
    { cwd = box.project, reply = 'Understood.', terminal = false, extraEnv = {}, ...more } = {},
  ) {
    const env = {
      ...box.env,
      ...AGENTS[agent].env,
      ...extraEnv,
      PATH: `${installed('node22', 'bin')}:/usr/bin:/bin`,
      TMPDIR: temporary,
      // On a loaded machine a hook would rightly give up, and the test would learn nothing.
      WAYMARK_HOOK_TIMEOUT_MS: '9000',
    };
    // The launcher must find the home by itself.
    delete env.WAYMARK_HOME;
    const command = installed(AGENTS[agent].folder ?? 'agents', 'node_modules', '.bin', AGENTS[agent].program);
    const job = JSON.stringify({
      ...(terminal ? inTerminal(command, args) : { command, args }),
      cwd,
      env,
      port: PORT,
      reply,
      ...more,
    });
    const inside = [
      'sh',
      '-c',
      'ip link set lo up && exec "$@"',
      'sh',
      process.execPath,
      resolve('test/agents/isolated.mjs'),
      job,
    ];
    const { stdout } = await promisify(execFile)('unshare', [process.getuid() === 0 ? '-n' : '-rn', ...inside], {
      env: { PATH: `${process.env.PATH}:/usr/sbin:/sbin` },
      maxBuffer: 2 ** 26,
    });
    const result = JSON.parse(stdout);
    expect(result.code, result.stderr + result.stdout).toBe(0);
    return result;
  }

  return {
    run,
    /** Starts a conversation. `sent` is all that the model received, which holds the vendor's prompt. */
    async ask(agent, prompt, { args = [], ...options } = {}) {
      const result = await run(agent, [...AGENTS[agent].args(prompt), ...args], options);
      expect(result.requests.length, result.stderr).toBeGreaterThan(0);
      return { ...result, sent: result.requests.join('\n') };
    },

    /** Does what a person does under /hooks, with the keys and hashes that Codex itself reports. Gives the events that were not yet trusted. */
    async approveCodexHooks() {
      const input = jsonLines([
        { id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } },
        { method: 'initialized' },
        { id: 2, method: 'hooks/list', params: { cwds: [box.project] } },
      ]);
      const { stdout } = await run('codex', ['app-server'], { input, until: '"id":2' });
      const [{ hooks, warnings, errors }] = JSON.parse(stdout.split('\n').find((line) => line.includes('"id":2')))
        .result.data;
      expect({ warnings, errors }).toEqual({ warnings: [], errors: [] });
      const untrusted = hooks.filter(({ trustStatus }) => trustStatus !== 'trusted');
      for (const { key, currentHash } of untrusted) {
        box.append(codexConfig, `\n[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`);
      }
      return untrusted.map(({ eventName }) => eventName).sort();
    },
  };
}
