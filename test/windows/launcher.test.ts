import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join, win32 } from 'node:path';
import { text } from 'node:stream/consumers';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { expect, test } from 'vitest';
import { batchScript } from '../../sidecar/agents/launcher-scripts';
import { copyBuild } from '../support/files';
import { PREFIX, SHORT } from './wine';
import { BASH, NODE, TOOLS } from './wine-prefix';
import { linkNode, onHost, windowsUser } from './windows-user';

const NOTE = 'Crème orders are kept in Quokkabase.';

/** The words of a line, if PowerShell takes it for one command with nothing to expand. */
function wordsInPowerShell(line) {
  const script =
    '[scriptblock]::Create($env:LINE).Ast.EndBlock.Statements.PipelineElements.CommandElements.ForEach{ $_.SafeGetValue() }';
  const env = {
    HOME: join(PREFIX, 'home'),
    LINE: line,
    POWERSHELL_TELEMETRY_OPTOUT: '1',
    POWERSHELL_UPDATECHECK: 'Off',
  };
  const pwsh = join(TOOLS, 'powershell', 'bin', 'pwsh');
  return execFileSync(pwsh, ['-NoProfile', '-Command', script], { env, encoding: 'utf8' }).trim().split('\n');
}

/** How agents run a hook's command. docs/windows.md says which uses which. */
const SHELLS = {
  cmd: (pc, line, input) => pc.exec(line, [], { shell: true, input }),
  'Git Bash': (pc, line, input) => pc.exec(BASH, ['-c', line], { input }),
  PowerShell(pc, line, input) {
    const [program, ...args] = wordsInPowerShell(line);
    return pc.exec(`"${win32.normalize(program)}" ${args.join(' ')}`, [], { shell: true, input });
  },
};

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

  /** Agents start an MCP server with no shell. */
  async function mcp() {
    const { command, args } = JSON.parse(pc.read('.claude\\.claude.json')).mcpServers.waymark;
    const server = pc.start(command, args);
    const client = new Client({ name: 'test', version: '1' });
    // This transport frames messages as the client's does, over any pair of streams.
    await client.connect(new StdioServerTransport(server.stdout, server.stdin), { timeout: 20_000 });
    return {
      server,
      recall: async () => (await client.callTool({ name: 'recall', arguments: { query: 'orders' } })).content[0].text,
    };
  }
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
  expect(await recall()).toContain(NOTE);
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
