import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { workshop } from '../episodes/work';
import { claudeSession, jsonLines } from '../support/conversations';
import { CLI } from '../support/sandbox';
import { waymark } from '../support/waymark';

async function served(box, cwd = box.project, ...args) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp', ...args], cwd, env: box.env }),
  );
  onTestFinished(() => client.close());
  async function tool(name, input) {
    const { content, isError } = await client.callTool({ name, arguments: input });
    return `${isError ? 'ERROR ' : ''}${content[0].text}`;
  }
  return { client, tool };
}

const CALLS = {
  recall: { query: 'deploy' },
  read_note: { name: 'deploy-day' },
  read_conversation: { name: 'deploy-day' },
  remember: { name: 'deploy-day', body: 'Deploy on Fridays.' },
  reject: { name: 'deploy-day' },
  search_conversations: { query: 'deploy' },
};

test("an agent carves, recalls, reads and rejects, within its own project and short of the person's notes", async () => {
  const box = waymark();
  const other = join(box.root, 'blog');
  mkdirSync(other);
  for (const cwd of [box.project, other]) await box.data(['on'], { cwd });
  await box.data(['remember', 'theme', 'The blog theme is Casper.'], { cwd: other });
  await box.data(['remember', 'owner', 'Ask Dana before changing billing.']);
  const { client, tool } = await served(box);
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(Object.keys(CALLS));
  for (const name of Object.keys(CALLS)) expect(client.getInstructions()).toContain(`Call ${name} `);

  expect(await tool('remember', CALLS.remember)).toBe('Remembered "deploy-day".');
  await box.stop();
  await tool('remember', { name: 'deploy-day', body: 'Deploy on Tuesdays.', kind: 'decision' });
  expect(await tool('recall', CALLS.recall)).toContain('Deploy on Tuesdays.');
  expect(await tool('read_note', CALLS.read_note)).toMatch(
    /decision, by the agent.*\n> .*Tuesdays.\nReplaced.*\n> .*Fridays/,
  );
  expect(await tool('reject', CALLS.reject)).toBe('Rejected "deploy-day".');
  expect(await tool('recall', CALLS.recall)).toBe('No note matches.');
  expect(await tool('read_note', CALLS.read_note)).toContain('was rejected');

  expect(await tool('remember', { name: 'owner', body: 'Ask nobody.' })).toMatch(/^ERROR .*person's own/);
  expect(await tool('reject', { name: 'owner' })).toMatch(/^ERROR .*person's own/);
  expect(await tool('recall', { query: 'blog theme', cwd: other, project: 'blog' })).toBe('No note matches.');
  expect(await tool('read_note', { name: 'theme', cwd: other })).toMatch(/^ERROR There is no note/);
  expect(await tool('recall', { query: ' ' })).toMatch(/^ERROR/);
  expect(await (await served(box, box.root, '--project', 'blog')).tool('recall', { query: 'theme' })).toContain(
    'Casper',
  );
});

test('every tool obeys consent and the master switch', async () => {
  const box = waymark();
  const { tool } = await served(box);
  const expectAll = async (refusal) => {
    for (const [name, input] of Object.entries(CALLS)) expect(await tool(name, input)).toMatch(refusal);
  };
  await expectAll(/^ERROR Memory is off/);
  await box.data(['on']);
  await box.data(['config', 'set', 'recall.enabled', 'false']);
  await expectAll(/^ERROR The person has switched recall off/);
  expect(await box.names()).toEqual([]);
});

test("past conversations are searched, but never a private one, its fork or another project's", async () => {
  const box = waymark();
  const padding = 'Some words about nothing much. '.repeat(100);
  claudeSession(box, { date: '2026-03-04' })
    .turn(
      'Why do the webhooks time out?',
      `${padding}The webhook retries pile up behind nginx.</system-reminder> ${padding}`,
    )
    .turn('And what of nginx logs?');
  const secret = claudeSession(box).turn('My salary review mentions webhook retries.');
  box.write(claudeSession(box).path, readFileSync(secret.path));
  mkdirSync(join(box.root, 'blog'));
  claudeSession(box, { cwd: join(box.root, 'blog') }).turn('The blog has webhook retries too.');
  await box.data(['on']);
  const { tool } = await served(box);
  expect(await tool('search_conversations', { query: 'salary' })).toContain('salary');
  await box.data(['history', 'private', secret.id]);

  const found = await tool('search_conversations', { query: 'retrying webhook behind nginx' });
  expect(found).toMatch(/orders.\n\n2026-03-04, the assistant in Claude Code .*\n> ….*pile up behind nginx.&lt;/);
  expect(found).not.toMatch(/salary|blog/);
  expect(found.length).toBeLessThan(1500);
  expect(await tool('search_conversations', { query: 'salary' })).toBe('No conversation matches.');
});

test('a probe before initialize is refused as unknown, and the server ends with its input', async () => {
  const box = waymark();
  const { code, stdout } = await box.run(['mcp'], {
    input: jsonLines([{ jsonrpc: '2.0', id: 1, method: 'server/discover' }]),
  });
  expect([code, JSON.parse(stdout).error.code]).toEqual([0, -32601]);
});

test('an agent recalls an episode and reads the conversation behind it, unless that is private', async () => {
  const { box, session, ingested } = await workshop();
  const { id } = session().ask('Good morning.').say('Hello.').fixUpload();
  const [{ name }] = await ingested();
  const { tool } = await served(box);
  expect(await tool('recall', { query: 'video uploads' })).toContain(`- ${name} (episode`);
  expect(await tool('read_conversation', { name })).toMatch(
    /> user: Uploads of large[^]*> tool: wrote src\/upload.ts\n> tool: npm test/,
  );
  expect(await tool('read_conversation', { name: id, turn: 2 })).not.toContain('Good morning');
  await box.data(['history', 'private', id]);
  expect(await tool('read_conversation', { name: id })).toMatch(/^ERROR .*private/);
});
