import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { claudeSession } from '../support/conversations';
import { isRunning, killSidecar } from '../support/processes';
import { loggedIn, PLANS } from './logged-in';
import { MOCK } from './mock-plans';

const STRAY_KEYS = Object.fromEntries(
  [
    ...['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'OPENAI_API_KEY', 'CODEX_API_KEY'],
    ...['GH_TOKEN', 'GITHUB_TOKEN', 'COPILOT_GITHUB_TOKEN', 'COPILOT_PROVIDER_API_KEY'],
  ].map((name) => [name, 'gho_stray-key']),
);

/** A user's own set-up of each agent. Each hook and server leaves a file in `marks` if it runs. */
const CUSTOMISED = {
  'claude-code': (hooks, server) => ({
    '.claude/settings.json': { hooks, env: { ANTHROPIC_API_KEY: 'stray-key' }, apiKeyHelper: 'echo stray-key' },
    '.claude/.claude.json': { ...PLANS['claude-code'].login['.claude/.claude.json'], mcpServers: { server } },
    '.claude/CLAUDE.md': 'PERSONAL-RULE',
  }),
  codex: (hooks, { command, args }) => ({
    '.codex/hooks.json': { hooks },
    '.codex/config.toml': `developer_instructions = "PERSONAL-RULE"
      [mcp_servers.server]\ncommand = "${command}"\nargs = ${JSON.stringify(args)}`,
  }),
  copilot: (hooks, server) => ({
    '.copilot/hooks/own.json': { version: 1, hooks: { UserPromptSubmit: hooks.UserPromptSubmit[0].hooks } },
    '.copilot/mcp-config.json': { mcpServers: { server: { ...server, tools: ['*'] } } },
    '.copilot/copilot-instructions.md': 'PERSONAL-RULE',
  }),
};

/** How a person runs each agent headless, with all of that set-up in force. */
const UNCONFINED = {
  'claude-code': ['-p'],
  codex: ['exec', '--dangerously-bypass-hook-trust', '--disable', 'plugins', '-m', 'gpt-5.5'],
  copilot: ['--no-auto-update', '--allow-all-tools', '--model', 'gpt-5-mini', '-p'],
};
const SMALL_MODELS = { 'claude-code': /^claude-haiku-/, codex: /-luna$/, copilot: /^gpt-5-mini$/ };
const ACCOUNTS = {
  'claude-code': 'dev@example.com (Claude Max)',
  codex: 'dev@example.com (ChatGPT plus)',
  copilot: 'dev on github.com',
};

const past = (box, text, day = 1) => claudeSession(box, { date: `2026-03-0${day}` }).turn(text);
const filesWith = (text, folder) => spawnSync('grep', ['-rlF', text, folder], { encoding: 'utf8' }).stdout;

/** The processes in the process groups of an agent's starts, which holds whatever they started. */
function survivors(starts) {
  const groups = new Set(starts().map(({ pid }) => pid));
  return execFileSync('ps', ['-e', '-o', 'pid=,pgid='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/).map(Number))
    .filter(([pid, group]) => groups.has(group) && isRunning(pid));
}

async function seated(agent, ...texts) {
  const setup = await loggedIn(agent);
  texts.forEach((text, index) => past(setup.box, text, index + 1));
  await setup.box.data(['on']);
  await setup.box.data(['seat', 'primary', setup.seat]);
  return setup;
}

describe.each(Object.keys(PLANS))('%s', (agent) => {
  test('files a note on the plan, with none of the tools, hooks, servers, instructions or files that it has', async () => {
    const { box, mock, program, seat, starts, writeHome } = await loggedIn(agent);
    const marks = join(box.write('marks/.keep', ''), '..');
    const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command: `touch ${marks}/hook` }] }] };
    writeHome(CUSTOMISED[agent](hooks, { command: 'touch', args: [`${marks}/server`] }));
    for (const name of ['CLAUDE.md', 'AGENTS.md']) box.write(join(box.project, name), 'PROJECT-RULE');
    const mention = `See @${box.write('private.txt', 'FILE-CONTENT')} now.`;
    past(box, `rounding := Invoices are rounded per line. ${mention} QUOTED-TURN`);
    const env = STRAY_KEYS;

    const { stdout: offer } = await box.run(['on'], { env });
    expect(offer).toMatch(new RegExp(`choose a distiller.\n  "waymark seat primary ${seat}"`));
    expect(offer).toContain(`Calls are paid for by ${ACCOUNTS[agent]}`);
    expect((await box.run(['seat', 'primary', seat], { env })).stdout).toContain("draw on that plan's limits");
    expect(mock.calls).toEqual([]);

    const bill = await box.data(['ingest'], { env });
    expect(await box.names()).toEqual(['rounding']);
    expect(bill).toMatchObject({
      calls: 1,
      usd: null,
      estimated: false,
      tokens: { input: 1000, cached: 200, output: 70 },
    });
    expect(bill.listUsd).toBeGreaterThan(0);
    expect((await box.run(['usage'])).stdout).toMatch(/Total: \$0\.00\d+ at list price, drawn from a plan \(1 call/);

    expect(mock.calls).toHaveLength(1);
    const [{ text, body, headers }] = mock.calls;
    expect(body.model).toMatch(SMALL_MODELS[agent]);
    expect(headers.authorization).toBe(`Bearer ${PLANS[agent].token}`);
    expect(JSON.stringify([headers, starts()])).not.toContain('stray-key');
    expect(body.tools ?? []).toEqual([]);
    expect(text).toContain(mention);
    expect(text).not.toMatch(/FILE-CONTENT|PERSONAL-RULE|PROJECT-RULE|input_schema|"parameters"/);
    expect(text.length).toBeLessThan(14_000);
    expect(readdirSync(marks)).toEqual(['.keep']);
    expect(mock.paths.filter((path) => path.includes('mcp'))).toEqual([]);
    for (const { cwd, files, env: given } of starts())
      expect([files, existsSync(join(cwd, '..')), given.includes('WAYMARK=off')]).toEqual([0, false, true]);
    expect(survivors(starts)).toEqual([]);
    // Only the conversation itself, and Waymark's copy of it, hold its text.
    const holders = filesWith('QUOTED-TURN', box.user).trim().split('\n');
    expect(holders.filter((file) => !file.startsWith(box.home))).toHaveLength(1);
    expect(filesWith(PLANS[agent].token, box.home)).toBe('');
    expect(await box.data(['status'])).toMatchObject({ conversations: 1, owed: 0 });

    // The same program, run as a person would, does use that set-up.
    const options = { cwd: box.project, env: { ...box.env, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' } };
    const unconfined = promisify(execFile)(program, [...UNCONFINED[agent], mention], options);
    unconfined.child.stdin.end();
    await unconfined;
    const sent = mock.calls
      .slice(1)
      .map((call) => call.text)
      .join();
    for (const sign of ['PERSONAL-RULE', 'PROJECT-RULE', ...(agent === 'claude-code' ? ['FILE-CONTENT'] : [])])
      expect(sent.includes(sign), sign).toBe(true);
    expect(sent).toMatch(/input_schema|"parameters"/);
    expect(readdirSync(marks)).toEqual(['.keep', 'hook', 'server']);
  });

  test('stops at a usage limit, a lapsed login and a missing one, and leaves the turns owed', async () => {
    const { box, mock, loginFiles } = await seated(agent, 'one := First.', 'two := Second.');
    mock.mode = 'limit';
    const limit = await box.error(['ingest']);
    expect(limit).toMatchObject({ code: 'model-quota', message: expect.stringContaining("plan's usage limit") });
    expect(mock.calls).toHaveLength(1);

    mock.mode = 'lapsed';
    const logIn = { code: 'model-login', fix: { action: 'log-in', agent } };
    expect(await box.error(['ingest'])).toMatchObject({ ...logIn, message: expect.stringContaining('has lapsed') });
    expect(mock.calls.filter(({ text }) => text.includes('Second.'))).toEqual([]);

    mock.calls.length = 0;
    for (const file of loginFiles) renameSync(file, `${file}.away`);
    expect(await box.error(['ingest'], { env: STRAY_KEYS })).toMatchObject(logIn);
    expect(mock.calls).toEqual([]);
    expect(await box.data(['status'])).toMatchObject({ owed: 2, notes: 0, attention: [logIn, { code: 'run-failed' }] });

    // The way back is the same for every agent, and this one starts fastest.
    if (agent !== 'claude-code') return;
    mock.mode = undefined;
    for (const file of loginFiles) renameSync(`${file}.away`, file);
    await box.run(['doctor']);
    expect((await box.data(['status'])).attention).toMatchObject([{ code: 'run-failed' }]);
  });

  test('leaves no process or file after Restart this one, or when the sidecar is killed', async () => {
    const { box, mock, starts } = await seated(agent, 'one := First.');
    mock.mode = 'hang';
    const { call } = await box.window();
    await call('run/start');
    await expect.poll(() => mock.calls.length).toBe(1);
    const first = starts();
    expect(survivors(() => first)).not.toEqual([]);

    await call('run/control', { action: 'restart' });
    await expect.poll(() => mock.calls.length).toBe(2);
    expect(survivors(() => first)).toEqual([]);

    await killSidecar(box);
    await expect.poll(() => survivors(starts)).toEqual([]);
    await expect.poll(() => starts().filter(({ cwd }) => existsSync(join(cwd, '..')))).toEqual([]);
    expect(await box.data(['status'])).toMatchObject({ owed: 1 });
  });
});

describe('choosing', () => {
  test.each([
    ['claude-code', '.vscode/extensions/anthropic.claude-code-2.1.358-linux-x64/resources/native-binary/claude'],
    ['codex', '.vscode-server/extensions/openai.chatgpt-26.12.1-linux-x64/bin/linux-x86_64/codex'],
  ])("%s in its editor extension is used when the one on PATH is too old, with the user's model", async (agent, at) => {
    const { box, mock, program, seat } = await loggedIn(agent, { at: join('home', at) });
    chmodSync(box.write(`bin/${PLANS[agent].command}`, '#!/bin/sh\necho 0.9.0'), 0o755);
    const [model, id] = agent === 'codex' ? ['gpt-5.5', 'gpt-5.5'] : ['sonnet', 'claude-sonnet-5-6'];
    await box.data(['seat', 'primary', seat, '--model', model]);
    expect((await box.data(['model', 'list'])).agents).toMatchObject([
      { name: `${seat}:${model}`, program, model: id },
    ]);
    expect(await box.data(['model', 'test', `${seat}:${model}`])).toMatchObject({ bill: { calls: 1 } });
    expect(mock.calls[0].body.model).toBe(id);
    expect(mock.calls[0].text).not.toMatch(/input_schema|"parameters"/);
  });

  test.each([
    ['claude-code', { '.claude/.claude.json': { primaryApiKey: 'sk-ant-api03-made-up' } }],
    ['codex', { '.codex/auth.json': { auth_mode: 'apikey', OPENAI_API_KEY: 'sk-made-up-0123456789' } }],
  ])('%s is refused once it is logged in with an API key', async (agent, keyLogin) => {
    const { box, mock, seat, loginFiles, writeHome } = await seated(agent, 'one := First.');
    for (const file of loginFiles) rmSync(file);
    writeHome(keyLogin);
    for (const command of [['ingest'], ['config', 'set', 'seat.secondary', seat]]) {
      const { code, message } = await box.error(command);
      expect([code, message.includes('would bill an API key'), message.includes('sk-')]).toEqual([
        'model-login',
        true,
        false,
      ]);
    }
    expect(mock.calls).toEqual([]);
  });

  test("Copilot's own file of providers is never used", async () => {
    const { box, mock, seat, writeHome } = await loggedIn('copilot');
    const provider = { name: 'own', type: 'openai', baseUrl: MOCK, apiKey: 'stray-key' };
    writeHome({
      '.copilot/providers.json': { providers: [provider], models: [{ id: 'gpt-6-luna', provider: 'own' }] },
    });
    await box.data(['model', 'test', seat]);
    expect(mock.calls.map(({ headers }) => headers.authorization)).toEqual(['Bearer gho_madeup']);
  });

  test('a seat keeps the login that it was chosen with', async () => {
    const { box, mock } = await seated('claude-code', 'one := First.');
    await box.stop();
    await box.data(['ingest'], { env: { CLAUDE_CONFIG_DIR: join(box.root, 'other-account') } });
    expect(mock.calls).toHaveLength(1);
  });
});

describe('spending', () => {
  test('live walks call one at a time, let trivial turns ride, and stop at the cap or a limit', async () => {
    const { box, mock } = await seated('claude-code');
    const { call, events } = await box.window();
    const wake = (session) => call('walk/wake', { input: { path: session.path } });
    const settled = (waitingTurns) =>
      expect.poll(() => call('sidecar/status')).toMatchObject({ walking: false, waitingTurns });
    const [first, second] = [claudeSession(box), claudeSession(box)];

    mock.pauseMs = 700;
    await Promise.all([wake(first.turn('one := First.')), wake(second.turn('two := Second.'))]);
    await settled(0);
    expect([mock.calls.length, mock.mostOpen]).toEqual([2, 1]);
    mock.pauseMs = 0;

    await wake(first.turn('Yes, commit it.'));
    await settled(1);
    await wake(first.turn('three := Third.'));
    await settled(0);
    expect(mock.calls.slice(2).map(({ text }) => /commit it[^]*Third/.test(text))).toEqual([true]);

    await call('config/set', { name: 'cap.requests', value: 3 });
    await wake(first.turn('four := Fourth.'));
    await expect.poll(() => events['walk/notice'].map(({ code }) => code)).toEqual(['cap-reached']);

    mock.mode = 'limit';
    await call('config/set', { name: 'cap.requests', value: 200 });
    await Promise.all([wake(first), wake(second.turn('five := Fifth.'))]);
    await expect.poll(() => events['walk/notice'].filter(({ code }) => code === 'model-quota')).toHaveLength(2);
    expect(mock.calls).toHaveLength(4);
    await settled(2);
  });

  test('a run stops at its budgets, and where the plan would go on to bill extra usage', async () => {
    const { box, mock } = await seated('claude-code', 'one := First.', 'two := Second.', 'three := Third.');
    expect((await box.run(['ingest', '--dry-run'])).stdout).toMatch(
      /at list price, drawn from a plan, estimated \(3 calls/,
    );
    expect((await box.run(['ingest', '--budget', '0.00001'])).stdout).toContain('budget of $0.000010 at list price');
    await box.run(['ingest', '--max-requests', '1']);
    expect(mock.calls).toHaveLength(1);

    mock.mode = 'extra-usage';
    expect((await box.error(['ingest'])).message).toContain('extra usage');
    expect((await box.error(['sleep'])).message).toContain('extra usage');
    expect([mock.calls.length, await box.names()]).toEqual([2, ['one', 'two']]);
  });

  test('the no-seat notice offers the agent, and seating it offers once to redo the built-in notes', async () => {
    const { box, mock, seat } = await loggedIn('codex');
    past(box, 'We decided to use Postgres 16 for the orders database. orders-db := Orders are in Postgres 16.');
    await box.data(['on']);
    expect((await box.run(['ingest'])).stderr).toContain('Run "waymark seat primary agent:codex"');
    await box.data(['seat', 'primary', 'builtin']);
    await box.data(['ingest']);

    const offer = /filed 1 conversation here[^]*at list price[^]*"waymark ingest --redo --only-builtin"/;
    expect((await box.run(['seat', 'primary', seat])).stdout).toMatch(offer);
    expect((await box.run(['seat', 'primary', seat])).stdout).not.toContain('built-in');
    past(box, 'two := Second.', 2);
    await box.data(['ingest']);
    expect(await box.data(['ingest', '--redo', '--only-builtin'])).toMatchObject({ ingested: 1, calls: 1 });
    expect([mock.calls.length, await box.names()]).toEqual([2, ['orders-db', 'two']]);
  });
});

test('set-up offers the agent first, previews on its plan before it is seated, and pays once', async () => {
  const { box, mock } = await loggedIn('claude-code');
  past(box, 'orders := Orders are in Postgres 16.');
  const previewing = [
    ['on for shop?', 'y'],
    ['Which one?', ''],
    ['Run the preview?', 'y'],
  ];
  const shown = await box.atTerminal(['setup'], [...previewing, ['Connect Claude Code?', 'n']]);
  expect(shown).toMatch(/1\. Claude Code[^]*dev@example.com[^]*Orders are in Postgres 16\.[^]*Cancelled/);
  expect(filesWith('dev@example.com', box.home)).toBe('');

  const { run } = await box.data(['setup', '--yes', '--distiller', 'agent:claude-code', '--agents', 'none']);
  expect(run).toMatchObject({ created: 1, calls: 1, listUsd: expect.any(Number) });
  expect(mock.calls).toHaveLength(1);
});
