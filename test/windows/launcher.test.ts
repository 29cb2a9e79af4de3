import { rmSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { batchScript } from '../../sidecar/agents/launcher-scripts';
import { copyBuild } from '../support/files';
import { SHELLS, startMcpServer } from './as-an-agent';
import { SHORT } from './wine';
import { NODE } from './wine-prefix';
import { linkNode, onHost, windowsUser } from './windows-user';

const NOTE = 'Crème orders are kept in Quokkabase.';

async function connected(name, options = {}) {
  const pc = windowsUser(name, options);
  await pc.data(['on']);
  await pc.data(['remember', 'orders', NOTE]);
  await pc.data(['config', 'set', 'recall.deadlineMs', '30000']);
  const { check } = await pc.data(['install', 'claude-code']);
  expect(check.recall, check.summary).toBe('automatic');
  const { command, shell } = JSON.parse(pc.read('.claude\\settings.json')).hooks.UserPromptSubmit[0].hooks[0];

  function prompt(shell, session_id = shell) {
    const event = { hook_event_name: 'UserPromptSubmit', session_id, cwd: pc.project, prompt: NOTE };
    return SHELLS[shell](pc, command, JSON.stringify(event));
  }

  const mcp = () => startMcpServer(pc, JSON.parse(pc.read('.claude\\.claude.json')).mcpServers.waymark);
  return { pc, prompt, mcp, avoidsBash: shell === 'powershell' };
}

const NAMES = ["Zoë O'Neil!", 'R&D(1)', 'plain', '李雷', 'a^b (c & d)'];

test.each(SHORT ? NAMES.slice(0, 2) : NAMES)('hooks and MCP answer in the profile of %s', async (name) => {
  const { prompt, mcp, avoidsBash } = await connected(name);
  expect(avoidsBash).toBe(name.includes('&'));
  for (const shell of avoidsBash ? ['cmd', 'PowerShell'] : Object.keys(SHELLS)) {
    const { code, stdout, stderr } = await prompt(shell);
    expect(code, `${shell}: ${stderr}`).toBe(0);
    expect(JSON.parse(stdout).hookSpecificOutput.additionalContext, shell).toContain(NOTE);
    // A shell may read it in the console's code page.
    expect(stdout).toMatch(/^[ -~]+\n$/);
  }
  const { server, recall } = await mcp();
  expect(await recall('orders')).toContain(NOTE);
  server.stdin.end();
  expect(await server.ended).toBe(0);
});

test.skipIf(SHORT).each(Object.keys(SHELLS))(
  'a hook in %s ends, though the sidecar that it started lives on',
  async (shell) => {
    const { pc, prompt } = await connected(`Cold ${shell}`);
    await pc.killSidecar();
    expect((await prompt(shell)).stdout).toContain('Quokkabase');
    await pc.script('process.kill(Number(process.argv[1]), 0)', pc.address()[0]);
  },
);

test.skipIf(SHORT)(
  "the launcher runs an extension's copy on the editor's Node, and is silent once that is removed",
  async () => {
    const dist = 'C:\\users\\李 雷\\.vscode\\extensions\\waymark.waymark-0.1.0\\dist';
    const node = linkNode('C:\\users\\李 雷\\AppData\\Local\\Programs\\Microsoft VS Code\\Code.exe');
    copyBuild(onHost(dist));
    const { pc, prompt } = await connected('李 雷', { node, dist });
    pc.env.Path = 'C:\\windows\\system32';
    expect((await prompt('cmd')).stdout).toContain('Quokkabase');
    await pc.killSidecar();
    rmSync(onHost(dist), { recursive: true });
    expect(await prompt('cmd', 'later')).toEqual({ code: 0, stdout: '', stderr: '' });
  },
);

test.skipIf(SHORT)(
  'a launcher that is rewritten while its MCP server runs does not go on in the new text',
  async () => {
    const { pc, mcp } = await connected('Updated');
    const { server } = await mcp();
    const moved = { node: NODE, folder: `C:\\${'a long way '.repeat(20)}off\\dist` };
    pc.write('.waymark\\launcher\\waymark.cmd', batchScript(moved, pc.env));
    server.stdin.end();
    expect([await server.ended, await text(server.stderr)]).toEqual([0, '']);
  },
);

test.skipIf(SHORT)("the launcher gives a command's exit code", async () => {
  const { pc } = await connected('Codes');
  expect((await pc.exec(`${pc.home}\\launcher\\waymark.cmd show`, [], { shell: true })).code).toBe(2);
});
