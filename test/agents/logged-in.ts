import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';
import { waymark } from '../support/waymark';
import { MOCK, mockPlans, PORTS, SECURE_MOCK } from './mock-plans';
import { installed } from './real-agents';

const base64 = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
const CLAIMS = {
  exp: 4e9,
  email: 'dev@example.com',
  'https://api.openai.com/auth': { chatgpt_plan_type: 'plus', chatgpt_account_id: 'a' },
};
const JWT = `${base64({ alg: 'none' })}.${base64(CLAIMS)}.x`;
const GITHUB_USER = { host: 'https://github.com', login: 'dev' };

/** For each agent: its command, what points it at the mock, and a made-up login to a plan. */
export const PLANS = {
  'claude-code': {
    command: 'claude',
    launch: (real) => `env ANTHROPIC_BASE_URL=${MOCK} ${real('agents')} "$@"`,
    token: 'made-up-login',
    login: {
      '.claude/.credentials.json': {
        claudeAiOauth: {
          accessToken: 'made-up-login',
          expiresAt: 4e12,
          scopes: ['user:inference'],
          subscriptionType: 'max',
        },
      },
      '.claude/.claude.json': { oauthAccount: { emailAddress: 'dev@example.com', accountUuid: 'a' } },
    },
  },
  codex: {
    command: 'codex',
    launch: (real) =>
      `env CODEX_REFRESH_TOKEN_URL_OVERRIDE=${SECURE_MOCK}/token ${real('agents')} "$@" -c openai_base_url=${SECURE_MOCK}/codex -c chatgpt_base_url=${SECURE_MOCK}`,
    token: JWT,
    login: {
      '.codex/auth.json': {
        auth_mode: 'chatgpt',
        tokens: { id_token: JWT, access_token: JWT, refresh_token: 'r', account_id: 'a' },
        last_refresh: new Date().toISOString(),
      },
    },
  },
  copilot: {
    command: 'copilot',
    launch: (real) =>
      `env COPILOT_DEBUG_GITHUB_API_URL=${MOCK} COPILOT_API_URL=${MOCK} COPILOT_PKG_CACHE_HOME=${installed('copilot')}/unpacked ${real('copilot')} "$@"`,
    token: 'gho_madeup',
    login: {
      '.copilot/config.json': {
        ...{ lastLoggedInUser: GITHUB_USER, loggedInUsers: [GITHUB_USER], storeTokenPlaintext: true },
        copilotTokens: { 'https://github.com:dev': 'gho_madeup' },
      },
    },
  },
};

/** Answers with a note for each `name := body` in the new turns. */
function dictated(request) {
  const fresh = request.slice(Math.max(0, request.lastIndexOf('</background>')));
  const notes = [...fresh.matchAll(/([a-z-]+) := ([^.]+\.)/g)].map(([, name, body]) => ({ name, body, kind: 'fact' }));
  return JSON.stringify({ notes, retire: [] });
}

/** Starts a network namespace in which only the mock can be reached, and returns the command that enters it. */
async function isolate(folder) {
  const root = process.getuid() === 0;
  const inside = ['sh', '-c', 'ip link set lo up && exec "$@"', 'sh', process.execPath];
  const bridge = spawn(
    'unshare',
    [root ? '-n' : '-rn', ...inside, resolve('test/agents/bridge.mjs'), folder, ...PORTS],
    {
      env: { PATH: '/usr/bin:/bin:/usr/sbin:/sbin' },
      stdio: ['pipe', 'pipe', 'inherit'],
    },
  );
  onTestFinished(() => bridge.stdin.end());
  await once(bridge.stdout, 'data');
  return `nsenter -t ${bridge.pid} -n ${root ? '' : '-U --preserve-credentials'}`;
}

/**
 * A sandbox in which one real agent is logged in to a mock plan. The agent's command is a script at
 * `at`, which notes how it was started, and then becomes the real program.
 */
export async function loggedIn(agent, { at = `bin/${PLANS[agent].command}`, box = waymark() } = {}) {
  const { command, launch, login } = PLANS[agent];
  const mock = await mockPlans(box.root, dictated);
  const writeHome = (files) =>
    Object.entries(files).map(([path, content]) =>
      box.write(join(box.user, path), typeof content === 'string' ? content : JSON.stringify(content)),
    );
  const loginFiles = writeHome(login);

  const log = join(box.root, 'starts');
  const script = [
    '#!/bin/sh',
    `mkdir -p ${log} && { pwd; ls -A | wc -l; env; } > ${log}/$$`,
    `exec ${await isolate(box.root)} ${launch((part) => installed(part, 'node_modules', '.bin', command))}`,
  ];
  const program = box.write(at, script.join('\n'));
  chmodSync(program, 0o755);
  box.env.PATH = `${join(box.root, 'bin')}:${installed('node22', 'bin')}:${box.env.PATH}`;
  box.env.CODEX_CA_CERTIFICATE = mock.certificate;
  box.git(box.project, 'init');

  /** Each start of the program: its process id, its folder, how many files that held, and its environment. */
  const starts = () =>
    (existsSync(log) ? readdirSync(log) : []).map((pid) => {
      const [cwd, files, ...env] = readFileSync(join(log, pid), 'utf8').split('\n');
      return { pid: Number(pid), cwd, files: Number(files), env };
    });
  return { box, mock, program, loginFiles, writeHome, starts, seat: `agent:${agent}` };
}
