/** Starts hooks and MCP servers in the ways that agents do on Windows. */
import { execFileSync } from 'node:child_process';
import { join, win32 } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { PREFIX } from './wine';
import { BASH, TOOLS } from './wine-prefix';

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
export const SHELLS = {
  cmd: (pc, line, input) => pc.exec(line, [], { shell: true, input }),
  'Git Bash': (pc, line, input) => pc.exec(BASH, ['-c', line], { input }),
  PowerShell(pc, line, input) {
    const [program, ...args] = wordsInPowerShell(line);
    return pc.exec(`"${win32.normalize(program)}" ${args.join(' ')}`, [], { shell: true, input });
  },
};

/** Agents start an MCP server with no shell. */
export async function startMcpServer(pc, { command, args = [] }) {
  const [program, ...words] = [command, args].flat();
  const server = pc.start(program, words);
  const client = new Client({ name: 'test', version: '1' });
  // This transport frames messages as the client's does, over any pair of streams.
  await client.connect(new StdioServerTransport(server.stdout, server.stdin));
  return {
    server,
    recall: async (query) => (await client.callTool({ name: 'recall', arguments: { query } })).content[0].text,
  };
}
