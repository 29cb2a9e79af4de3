import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { expect, test } from 'vitest';
import { agentFiles } from '../../sidecar/connect/agent-files';
import { AGENTS } from '../../sidecar/protocol/kinds';
import { copyBuild } from '../support/files';
import { waymark } from '../support/waymark';
import { hooked, PATIENT } from './hooks-support';

const read = (path) => fs.readFileSync(path, 'utf8');

const SETTINGS = `{
    // Chosen after much thought.
    "model": "opus", /* for now */
    "hooks": {
        "Stop": [{ "hooks": [{ "type": "command", "command": "say done" }] }]
    } // my hooks
}
`;
const CONFIG = `# My Codex\nmodel = "o9" # the best\n\n[mcp_servers.docs]\ncommand = "docs"\n`;

test('install keeps settings and comments, is repeatable, and uninstall gives back the same bytes', async () => {
  const box = waymark({ homeName: "Zoë O'Neil $x" });
  const before = {
    'claude-code': { hooks: SETTINGS, mcp: '{"numStartups":3,"mcpServers":{}}' },
    codex: { mcp: CONFIG },
    gemini: { hooks: `\ufeff${SETTINGS.replaceAll('\n', '\r\n')}` },
    copilot: {},
    cursor: { hooks: '{"version":1,"hooks":{}}' },
    opencode: { mcp: '{\n  // Mine.\n  "mcp": {\n    "docs": { "type": "remote" },\n  },\n}\n' },
  };
  // Install edits these files faithfully, although the agents would not load them.
  const faults = {
    'claude-code': ['tool-only', 'the comment on line 2'],
    codex: ['tool-only', 'until you approve'],
    gemini: ['none', 'byte-order mark'],
  };
  for (const agent of AGENTS) {
    const files = agentFiles(agent, box.env, box.user);
    for (const [which, text] of Object.entries(before[agent])) box.write(files[which], text);
    const contents = () => [files.hooks, files.mcp].map((path) => fs.existsSync(path) && read(path));
    const original = contents();

    const plan = await box.data(['install', agent, '--dry-run']);
    expect(contents()).toEqual(original);
    const { changes, check } = await box.data(['install', agent]);
    expect(changes).toEqual(plan.changes);
    const [recall = 'automatic', ...warnings] = faults[agent] ?? [];
    expect(check).toMatchObject({ connected: true, recall });
    expect(check.warnings).toEqual(warnings.map((words) => expect.stringContaining(words)));
    const mcp = agent === 'codex' ? parseToml(read(files.mcp)) : parse(read(files.mcp));
    const { command, args = [] } = (mcp.mcpServers ?? mcp.mcp_servers ?? mcp.servers ?? mcp.mcp).waymark;
    expect([command, args].flat()).toEqual([join(box.home, 'launcher', 'waymark'), 'mcp']);
    if (before[agent].hooks?.includes('thought'))
      expect(read(files.hooks)).toMatch(/much thought[^]*for now[^]*say done[^]*my hooks/);

    expect((await box.data(['install', agent])).changes).toEqual([]);
    expect((await box.data(['uninstall', agent])).check.connected).toBe(false);
    expect(contents()).toEqual(original);
  }
});

test.each([
  ['little', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['big', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
])('%s-endian UTF-16 settings get the same edit as UTF-8 ones, and keep their encoding', async (_, encode) => {
  const box = waymark();
  const { call } = await box.window();
  const files = agentFiles('gemini', box.env, box.user);
  box.write(files.hooks, SETTINGS);
  await call('agents/install', { files });
  const installed = read(files.hooks);

  box.write(files.hooks, encode(SETTINGS));
  await call('agents/install', { files });
  expect(fs.readFileSync(files.hooks)).toEqual(encode(installed));
  await call('agents/uninstall', { files });
  expect(fs.readFileSync(files.hooks)).toEqual(encode(SETTINGS));
});

test("OpenCode's server is found again when a second config file appears, and another's plugin is left alone", async () => {
  const box = waymark();
  const { call } = await box.window();
  const files = () => agentFiles('opencode', { XDG_CONFIG_HOME: join(box.root, 'xdg') }, box.user);
  const first = box.write('xdg/opencode/opencode.json', '{}');
  await call('agents/install', { files: files() });
  const second = box.write('xdg/opencode/opencode.jsonc', '{}');
  // As OpenCode leaves its folder when it has run with no network.
  box.write('xdg/opencode/.gitignore', 'node_modules');
  expect(await call('agents/install', { files: files() })).toMatchObject({
    changes: [],
    check: { recall: 'automatic', warnings: [expect.stringContaining('npm_config_fetch_retries=0')] },
  });
  await call('agents/uninstall', { files: files() });
  expect([first, second].map(read)).toEqual(['{}', '{}']);

  const plugin = box.write('xdg/opencode/plugins/waymark.js', 'export const Mine = async () => ({});');
  await expect(call('agents/install', { files: files() })).rejects.toThrow('a plugin that Waymark did not write');
  await call('agents/uninstall', { files: files() });
  expect([read(plugin), read(second)]).toEqual(['export const Mine = async () => ({});', '{}']);
});

test('a file that cannot be edited is named, and no file is touched', async () => {
  const box = waymark();
  const { call } = await box.window();
  const cases = [
    ['claude-code', 'hooks', '{\n"model": "opus"\n"theme": 1}', 'not valid JSON (line 3: comma expected)'],
    ['claude-code', 'mcp', '[]', 'is not an object'],
    ['claude-code', 'hooks', '{"hooks":{"Stop":"say"}}', '"hooks.Stop" that is not a list'],
    ['gemini', 'hooks', Buffer.from('{}', 'utf16le'), 'not UTF-8'],
    ['gemini', 'hooks', Buffer.from('{"city":"Zürich"}', 'latin1'), 'Windows-1252'],
    ['codex', 'mcp', 'key = "secret\n', 'not valid TOML (line 1)'],
    ['codex', 'mcp', 'mcp_servers = { docs = { command = "docs" } }\n', 'its own [mcp_servers.NAME] table'],
  ];
  for (const [agent, which, content, cause] of cases) {
    const files = agentFiles(agent, box.env, box.user);
    box.write(files[which], content);
    const error = await call('agents/install', { files }).catch((thrown) => thrown);
    expect(error.message).toContain(files[which]);
    expect(error.message).toContain(cause);
    expect(fs.readFileSync(files[which])).toEqual(Buffer.from(content));
    fs.rmSync(files[which]);
    expect([files.hooks, files.mcp].filter(fs.existsSync)).toEqual([]);
  }
  box.write(join(box.env.CLAUDE_CONFIG_DIR, 'settings.json'), '{');
  expect(await box.error(['install', 'claude-code'])).toMatchObject({ exit: 1, code: 'bad-input' });
  expect(await box.error(['install', 'emacs'])).toMatchObject({ exit: 2 });
});

test("links, modes, the person's own server and what they add later all survive", async () => {
  const box = waymark();
  const { call } = await box.window();
  const files = agentFiles('claude-code', box.env, box.user);
  const dotfile = box.write('dotfiles/claude.json', '{}\n');
  fs.chmodSync(dotfile, 0o640);
  const own = '{"mcpServers":{"waymark":{"command":"waymark","args":["mcp"]}}}';
  box.write(files.mcp, own);
  fs.symlinkSync(dotfile, files.hooks);
  expect((await call('agents/check', { files: [files] })).agents[0]).toMatchObject({
    connected: false,
    recall: 'tool-only',
  });

  expect((await call('agents/install', { files })).check.warnings).toEqual([expect.stringContaining('your own MCP')]);
  expect([fs.lstatSync(files.hooks).isSymbolicLink(), fs.statSync(dotfile).mode & 0o777]).toEqual([true, 0o640]);
  const settings = JSON.parse(read(dotfile));
  const theirs = { type: 'command', command: 'waymark hook claude-code' };
  settings.hooks.Stop[0].hooks.push(theirs);
  delete settings.hooks.PreCompact;
  fs.writeFileSync(dotfile, JSON.stringify({ ...settings, disableAllHooks: true }));
  const { checks } = await call('sidecar/doctor');
  expect(checks.map(({ detail }) => detail).join('\n')).toMatch(
    /by tool only[^]*lacks the PreCompact[^]*disableAllHooks/,
  );

  await call('agents/uninstall', { files });
  expect(JSON.parse(read(dotfile))).toEqual({ hooks: { Stop: [{ hooks: [theirs] }] }, disableAllHooks: true });
  expect(read(files.mcp)).toBe(own);
});

test('hooks need no Node on PATH, outlive an update of the extension, and go when it is uninstalled', async () => {
  const { box, call, inputOf } = await hooked({ homeName: "Zoë O'Neil" });
  await call('notes/remember', { name: 'tabs', body: 'Indent with tabs.' });
  await call('notes/pin', { name: 'tabs', pinned: true });
  const version = (number) => join(box.user, 'my extensions', `waymark.waymark-${number}`);
  copyBuild(join(version('0.1.0'), 'dist'));
  await box.stop();
  await box.data(['install', 'claude-code'], { cli: join(version('0.1.0'), 'dist', 'cli.js') });
  const settings = join(box.env.CLAUDE_CONFIG_DIR, 'settings.json');
  const { command } = JSON.parse(read(settings)).hooks.SessionStart[0].hooks[0];
  const fire = (id, padding = '') =>
    spawnSync('/bin/sh', ['-c', command], {
      input: inputOf('SessionStart', { id }) + padding,
      env: { ...PATIENT, HOME: box.user, PATH: '/nowhere', NODE_OPTIONS: '--require ./missing' },
      encoding: 'utf8',
    });

  await box.stop();
  fs.renameSync(version('0.1.0'), join(box.root, 'away'));
  // More than a pipe holds, so that writing it fails unless the launcher reads it.
  const removed = fire('one', ' '.repeat(1_000_000));
  expect(removed).toMatchObject({ status: 0, stdout: '', stderr: '' });
  expect(removed.error).toBeUndefined();
  fs.renameSync(join(box.root, 'away'), version('0.2.0'));
  expect(fire('two').stdout).toContain('Indent with tabs.');

  fs.rmSync(join(version('0.2.0'), 'dist', 'hook.js'));
  const { checks } = await box.data(['doctor']);
  expect(checks.map(({ detail }) => detail).join('\n')).toMatch(/Claude Code: no recall[^]*hook\.js is missing/);

  expect(await box.run([], { cli: join(version('0.2.0'), 'dist', 'uninstall.js') })).toMatchObject({
    code: 0,
    stderr: '',
  });
  expect(fs.existsSync(settings)).toBe(false);
  expect(await box.names()).toEqual(['tabs']);
});
