import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, test } from 'vitest';
import { cursor, cursorQuery, cursorTranscript, jsonLines } from '../transcripts/fixtures';
import { hooked, PATIENT } from './hooks-support';

test('Cursor is served once by its own hooks, and not at all by those of Claude Code that it also runs', async () => {
  const { box, call, bodies, doctor } = await hooked();
  const hooksFile = join(box.user, '.cursor', 'hooks.json');
  await box.data(['install', 'cursor']);
  expect(JSON.parse(readFileSync(hooksFile, 'utf8'))).toMatchObject({
    version: 1,
    hooks: { postToolUse: [{ matcher: 'Shell|Write', command: expect.stringMatching(/ hook cursor$/) }] },
  });
  await box.data(['remember', 'queue', 'The invoice queue runs on RabbitMQ.']);
  await box.data(['remember', 'dev-shell', 'On "seedctl: command not found", enter the quokka shell.']);

  async function fire(agent, event, fields = {}, env = {}) {
    const common = { conversation_id: 'one', cursor_version: '3.1.0', workspace_roots: [box.project] };
    const input = `\ufeff${JSON.stringify({ ...common, hook_event_name: event, transcript_path: null, ...fields })}\r\n`;
    const { code, stdout } = await box.run(['hook', agent], { input, cwd: box.user, env: { ...PATIENT, ...env } });
    expect(code).toBe(0);
    return stdout && JSON.parse(stdout);
  }

  const prompt = { prompt: 'What runs the invoice queue?' };
  expect(await fire('claude-code', 'beforeSubmitPrompt', prompt)).toBe('');
  expect(await fire('cursor', 'beforeSubmitPrompt', { ...prompt, workspace_roots: [] })).toBe('');
  expect(await fire('cursor', 'beforeSubmitPrompt', prompt)).toEqual({
    continue: true,
    additional_context: expect.stringContaining('RabbitMQ'),
  });
  const failed = { tool_name: 'Shell', tool_input: { command: 'seedctl load' }, cwd: '' };
  const tool_output = JSON.stringify({ exitCode: 127, output: 'sh: seedctl: command not found' });
  expect(await fire('cursor', 'postToolUse', { ...failed, tool_output })).toEqual({
    additional_context: expect.stringContaining('quokka'),
  });

  // Cursor starts the server in the home folder, and leaves a variable that is not set as it is written.
  const server = JSON.parse(
    readFileSync(join(box.user, '.cursor', 'mcp.json'), 'utf8').replace('${workspaceFolder}', box.project),
  ).mcpServers.waymark;
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ ...server, cwd: box.user, env: { ...box.env, ...server.env } }));
  const { content } = await client
    .callTool({ name: 'read_note', arguments: { name: 'queue' } })
    .finally(() => client.close());
  expect(content[0].text).toContain('RabbitMQ');

  const say = (id, text) =>
    box.write(
      cursorTranscript(join(box.user, '.cursor', 'projects'), box.project, id),
      jsonLines([cursorQuery(text, 'now'), cursor('assistant', 'Noted.'), { type: 'turn_ended' }]),
    );
  await fire('cursor', 'sessionStart', { conversation_id: 'secret' }, { WAYMARK: 'off' });
  say('secret', 'We decided to use MySQL 8 for the payroll database.');
  say('one', 'We decided to use Postgres 16 for the orders database.');
  for (const agent of ['claude-code', 'cursor']) await fire(agent, 'sessionEnd');
  await expect.poll(bodies).toContain('Postgres 16');
  expect((await call('history/list')).conversations.map(({ key }) => key)).toEqual(['cursor:one']);
  expect(readdirSync(join(box.home, 'hooks')).filter((name) => name.includes('claude'))).toEqual([]);
  expect(await doctor()).toContain(
    'Cursor: recall should be automatic, but Waymark is untested with the real program.',
  );

  await box.data(['uninstall', 'cursor']);
  expect(existsSync(hooksFile)).toBe(false);
});
