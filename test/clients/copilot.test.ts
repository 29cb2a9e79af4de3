import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agentFiles } from '../../sidecar/connect/agent-files';
import { hooked } from './hooks-support';

test("Copilot as 0.1.0 connected it is offered the runtime's hooks and server, and uninstall clears all three files", async () => {
  const { box, call, doctor } = await hooked();
  const launcher = join(box.home, 'launcher', 'waymark');
  const editorMcp = join(box.user, '.config', 'Code', 'User', 'mcp.json');
  box.write(editorMcp, JSON.stringify({ servers: { waymark: { type: 'stdio', command: launcher, args: ['mcp'] } } }));
  const files = agentFiles('copilot', box.env, box.user);
  const hook = [{ type: 'command', command: `${launcher} hook copilot`, timeout: 10 }];
  box.write(files.hooks, JSON.stringify({ hooks: { SessionStart: hook, UserPromptSubmit: hook, Stop: hook } }));
  const record = { files: { agent: 'copilot', hooks: files.hooks, mcp: editorMcp }, hollow: { hooks: [], mcp: [''] } };
  box.write(join(box.home, 'agents.json'), JSON.stringify([record]));

  expect(JSON.stringify(await call('sidecar/status'))).toContain('"fix":{"action":"connect-agent","agent":"copilot"}');
  expect(await doctor()).toMatch(/Copilot: recall is by tool only[^]*userPromptTransformed hook, the MCP server/);

  const { changes, check } = await call('agents/install', { files });
  expect(changes.map(({ path }) => path)).toEqual([files.hooks, files.mcp]);
  expect(check).toMatchObject({ recall: 'automatic', warnings: [] });

  box.write(join(box.user, '.copilot', 'settings.json'), '// Mine.\n{ "disableAllHooks": true }');
  expect(await doctor()).toMatch(/Copilot: recall is by tool only[^]*"disableAllHooks" in .*settings\.json/);

  await call('agents/uninstall', { files });
  expect([files.hooks, files.mcp].filter(existsSync)).toEqual([]);
  expect(readFileSync(editorMcp, 'utf8').trim()).toBe('{}');
});
