import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { batchScript, callsLauncher, hookCommand, launcherCall } from '../../sidecar/agents/launcher-scripts';
import { AgentSettings } from '../../sidecar/agents/setup/agent-settings';
import { JsoncEditor } from '../../sidecar/agents/setup/jsonc-editor';
import { SettingsFile } from '../../sidecar/agents/setup/settings-file';
import { TomlSettings } from '../../sidecar/agents/setup/toml-settings';
import { scratchFolder } from '../support/scratch';

const gap = fc.constantFrom('', ' ', '\n', '\n\t', '\r\n  ', ' /* a, b } */ ', ' // note, "x"\n');
const objectText = fc
  .tuple(gap, fc.array(fc.tuple(fc.json({ maxDepth: 1 }), gap, gap), { maxLength: 3 }), fc.boolean(), gap)
  .map(([opening, fields, trailingComma, closing]) => {
    const inside = fields.map(([value, before, after], index) => `${before}"k${index}": ${value}${after}`).join(',');
    return `{${opening}${inside}${trailingComma && inside ? ',' : ''}${closing}}\n`;
  });
const commentsIn = (text) => text.match(/\/\* a, b } \*\/|\/\/ note, "x"/g);

test('adding to JSON of any layout and removing again changes no other byte', () => {
  fc.assert(
    fc.property(objectText, (text) => {
      const json = new JsoncEditor(text);
      const before = json.get([]);
      json.set(['hooks', 'Stop', 0], { command: 'a "b"' });
      expect(json.syntaxError()).toBeUndefined();
      expect(json.get([])).toEqual({ ...before, hooks: { Stop: [{ command: 'a "b"' }] } });
      json.remove(['hooks']);
      expect(json.syntaxError()).toBeUndefined();
      // An object with no fields is opened onto new lines, and closed up again.
      if (Object.keys(before).length > 0) expect(json.text).toBe(text);
      else expect(commentsIn(json.text)).toEqual(commentsIn(text));
    }),
    { numRuns: 500 },
  );
});

test('removing any field keeps the others and every comment', () => {
  fc.assert(
    fc.property(objectText, fc.nat(2), (text, index) => {
      const json = new JsoncEditor(text);
      const wanted = Object.fromEntries(Object.entries(json.get([])).filter(([key]) => key !== `k${index}`));
      json.remove([`k${index}`]);
      expect([json.syntaxError(), json.get([]), commentsIn(json.text)]).toEqual([undefined, wanted, commentsIn(text)]);
    }),
    { numRuns: 500 },
  );
});

test.each([
  'model = "o9"',
  'model = "o9"\r\n\r\n[tui]\r\n# none yet\r\n',
  'big = 9223372036854775807\nwhen = 2026-01-01\n\n\n',
  '[mcp_servers]\ndocs = { command = "docs" }\n',
])('our server goes into TOML and comes out again: %j', (text) => {
  const path = join(scratchFolder(), 'config.toml');
  const edit = (change) => {
    const file = new SettingsFile(path);
    change(new TomlSettings(file));
    file.save();
    return readFileSync(path, 'utf8');
  };
  writeFileSync(path, text);
  edit((toml) => toml.addServer(launcherCall('/old', 'mcp', 'linux')));
  const server = launcherCall('C:\\Users\\Zoë "Z"\\.waymark', 'mcp', 'win32');
  expect(
    parse(
      edit((toml) => toml.addServer(server)),
      { integersAsBigInt: true },
    ).mcp_servers.waymark,
  ).toEqual({ ...server, env_vars: ['WAYMARK'] });
  expect(edit((toml) => toml.removeServer([]))).toBe(text);
});

test('a Windows hook command opens with no quote, has no backslash, and is one word to a shell', () => {
  const command = hookCommand("C:\\Users\\Zoë O'Neil (R&D)\\.waymark", 'codex', 'win32');
  expect(command).toBe(`C:/Users/"Zoë O'Neil (R&D)"/.waymark/launcher/waymark.cmd hook codex`);
  expect(callsLauncher(command)).toBe(true);
  const { stdout } = spawnSync('sh', ['-c', `printf '%s|' ${command}`], { encoding: 'utf8' });
  expect(stdout).toBe("C:/Users/Zoë O'Neil (R&D)/.waymark/launcher/waymark.cmd|hook|codex|");
  expect(() => hookCommand('C:\\Users\\$x', 'codex', 'win32')).toThrow('Set WAYMARK_HOME');
});

test('the Windows launcher is plain ASCII under a non-ASCII profile, and sets the code page when it cannot be', () => {
  const env = { USERPROFILE: 'C:\\Users\\李 雷', LOCALAPPDATA: 'C:\\Users\\李 雷\\AppData\\Local' };
  const folder = `${env.USERPROFILE}\\.vscode\\extensions\\waymark.waymark-0.1.0\\dist`;
  const script = batchScript({ node: `${env.LOCALAPPDATA}\\Programs\\VS Code 100%\\Code.exe`, folder }, env);
  expect(script).toMatch(/^[ -~\r\n]+$/);
  expect(script).toContain('set "node=%LOCALAPPDATA%\\Programs\\VS Code 100%%\\Code.exe"\r\n');
  expect(script).not.toContain('chcp');
  expect(batchScript({ node: 'D:\\工具\\node.exe', folder }, env)).toMatch(/chcp 65001[^]*工具/);
});

test.each(['', '\n', ' ', '\r\n\r\n', '\ufeff', '{}', '{ }\n', '{\n}\n'])(
  'the blank settings file %j comes back byte for byte',
  (blank) => {
    const folder = scratchFolder();
    const files = { agent: 'codex' as const, hooks: join(folder, 'hooks.json'), mcp: join(folder, 'config.toml') };
    const before = [blank, blank.replace(/[{}]/g, '')];
    const texts = () => [files.hooks, files.mcp].map((path) => readFileSync(path, 'utf8'));
    writeFileSync(files.hooks, before[0]);
    writeFileSync(files.mcp, before[1]);
    const installing = new AgentSettings(files);
    const found = installing.emptyContainers();
    installing.add(folder);
    installing.save();
    expect(texts()).toEqual([expect.stringContaining('Stop'), expect.stringContaining('waymark')]);
    const removing = new AgentSettings(files);
    removing.remove(found);
    removing.save();
    expect(texts()).toEqual(before);
  },
);
