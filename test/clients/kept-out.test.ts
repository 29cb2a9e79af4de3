import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readAddress } from '../../sidecar/connect/home';
import { unlessSwitchedOff } from '../../sidecar/connect/switched-off';
import { claudeSession } from '../support/conversations';
import { withModel } from '../support/distilling';
import { filesHolding } from '../support/files';
import { CLI } from '../support/sandbox';
import { scriptedModel } from '../support/scripted-model';
import { waymark } from '../support/waymark';
import { hooked } from './hooks-support';

const OFF = { WAYMARK: 'off' };

async function mcp(box, env, name = 'test') {
  const client = new Client({ name, version: '1' });
  const server = { command: process.execPath, args: [CLI, 'mcp'], cwd: box.project, env: { ...box.env, ...env } };
  await client.connect(new StdioClientTransport(server));
  onTestFinished(() => client.close());
  await client.ping();
  return client;
}

test('a conversation under WAYMARK=off stays out when memory is turned on later, and so does its part of a fork', async () => {
  const box = waymark();
  const hidden = claudeSession(box, { id: 'z-hidden' }).turn('We always deploy to quokka.');
  const input = JSON.stringify({ hook_event_name: 'SessionStart', session_id: hidden.id, cwd: box.project });
  expect(await box.run(['hook', 'claude-code'], { input, env: OFF })).toEqual({ code: 0, stdout: '', stderr: '' });
  const unhooked = claudeSession(box).turn('We always deploy to quokka too.');
  const client = await mcp(box, { ...OFF, CLAUDE_CODE_SESSION_ID: unhooked.id }, 'claude-code');
  expect(await client.listTools()).toEqual({ tools: [] });
  expect(readAddress(box.home)).toBeUndefined();

  const fork = claudeSession(box, { id: 'a-fork' });
  writeFileSync(fork.path, readFileSync(hidden.path, 'utf8').replaceAll(hidden.id, fork.id));
  fork.turn('We always use pnpm.');
  await box.data(['on']);
  await (await box.window('background')).call('models/seat', { seat: 'primary', name: 'builtin' });
  copyFileSync(hidden.path, `${box.project}/copy.jsonl`);
  await box.data(['ingest', '--yes']);
  await box.data(['ingest', 'copy.jsonl', '--yes']);
  expect((await box.run(['extract', '--input', 'copy.jsonl', '--db', 'other.sqlite'])).stderr).toContain('WAYMARK=off');
  expect(filesHolding(box.home, 'quokka')).toEqual([]);
  expect(filesHolding(box.home, 'pnpm')).not.toEqual([]);
});

test('under WAYMARK=off nothing is recalled or kept by a hook, a tool, a command or the gateway', async () => {
  const { box, call, fire } = await hooked();
  await call('notes/remember', { name: 'deploy-day', body: 'Deploys go out on Tuesdays.' });
  await call('config/set', { name: 'checkpoints.enabled', value: true });
  writeFileSync(`${box.project}/a.txt`, 'a');
  const prompt = 'When do quokka deploys go out?';
  const session = claudeSession(box).turn('Before the resume.');
  await box.data(['history', 'list']);
  session.turn(prompt);
  expect(await fire('UserPromptSubmit', session, { prompt, env: OFF })).toEqual({ context: '', line: '' });
  // The mark holds for a later hook that lacks the variable.
  expect(await fire('UserPromptSubmit', session, { prompt })).toEqual({ context: '', line: '' });
  expect(filesHolding(box.home, 'a.txt')).toEqual([]);

  const tool = { name: 'recall', arguments: { query: prompt }, _meta: { threadId: session.id } };
  expect(await (await mcp(box, {})).callTool(tool)).toMatchObject({ isError: true });
  expect(await box.data(['inject', prompt], { env: OFF })).toMatchObject({ outcome: 'off', block: '' });
  expect((await box.run(['remember', 'pet', 'A quokka.'], { env: OFF })).stderr).toContain('WAYMARK=off');

  const upstream = await scriptedModel('Soon.');
  const { url } = await call('gateway/start', { upstream: upstream.url });
  const body = JSON.stringify({ model: 'm', messages: [{ role: 'user', content: prompt }] });
  const headers = { 'content-type': 'application/json', 'x-waymark-conversation': session.id };
  expect(await (await fetch(`${url}/chat/completions`, { method: 'POST', headers, body })).text()).toContain('Soon.');
  expect(JSON.stringify(upstream.requests)).not.toContain('Tuesdays');

  expect((await box.data(['history', 'list'])).conversations).toMatchObject([{ private: true }]);
  expect(filesHolding(box.home, 'quokka')).toEqual([]);
  expect((await fire('UserPromptSubmit', claudeSession(box), { prompt })).context).toContain('Tuesdays');
});

test('private text reaches neither the disk nor the distiller', async () => {
  const { box, model } = await withModel();
  const hidden = '<Private>my quokka\nis ill</private>';
  claudeSession(box)
    .prompt(`${hidden} We use pnpm.`)
    .tool('Bash', { command: `echo "${hidden}"` })
    .reply(`Noted. <private>A quokka`);
  await box.data(['ingest', '--yes']);
  await box.data(['remember', 'pet', `At home ${hidden}`]);
  await box.data(['import', '-'], { input: JSON.stringify({ name: 'vet', body: `Vet ${hidden}`, cues: hidden }) });
  await box.data(['inject', `${'a '.repeat(20_000)}<private>${'quokka '.repeat(9000)}`]);
  await box.data(['recalls']);
  expect(JSON.stringify(model.requests)).toContain('We use pnpm.');
  expect(JSON.stringify(model.requests)).not.toContain('quokka');
  expect(filesHolding(box.home, 'quokka')).toEqual([]);
});

test('private text stays out by hook, tool, chat, gateway, title and redo, and so does an exact repeat', async () => {
  const { box, model, call } = await withModel();
  const hidden = '<private>the quokka is <private>very</private> ill</private>';
  const session = claudeSession(box)
    .prompt('<private>ask the quokka vet, ref Quokka77x</private> We use pnpm.')
    .tool('Bash', { command: 'lookup Quokka77x' })
    .reply('I will ask the quokka vet, ref Quokka77x, later.');
  const event = { session_id: session.id, transcript_path: session.path, cwd: box.project };
  const input = JSON.stringify({ ...event, hook_event_name: 'UserPromptSubmit', prompt: `Which tool? ${hidden}` });
  await box.run(['hook', 'claude-code'], { input });

  const client = await mcp(box, {});
  await client.callTool({ name: 'remember', arguments: { name: `pet ${hidden}`, body: `At home. ${hidden}` } });
  await client.callTool({ name: 'recall', arguments: { query: 'home <private>quokka' } });
  expect(await box.error(['remember', 'vet', hidden])).toMatchObject({ code: 'bad-input' });

  const turn = { conversation: 'chat', turn: '1', at: new Date().toISOString(), prompt: `${hidden} We use Vite.` };
  await call('chat/store', { ...turn, reply: [{ text: 'So <private>a quokka' }], growing: true });
  expect(filesHolding(box.home, 'quokka')).toEqual([]);
  await call('chat/store', { ...turn, reply: [{ text: 'Noted.' }] });
  await call('chat/remember', { text: `${hidden} We use Biome.` });
  await box.data(['history', 'rename', session.id, `Vet ${hidden}`]);

  const upstream = await scriptedModel('Sorry that the quokka has a cough.');
  const { url } = await call('gateway/start', { upstream: upstream.url });
  const content = ['<private>', 'the quokka has a cough', '</private> We use Deno.'].map((text) => ({
    type: 'text',
    text,
  }));
  const body = JSON.stringify({ model: 'm', messages: [{ role: 'user', content }] });
  await fetch(`${url}/chat/completions`, { method: 'POST', headers: { 'content-type': 'application/json' }, body });
  expect(JSON.stringify(upstream.requests)).toContain('the quokka has a cough');
  await expect.poll(() => filesHolding(box.home, 'Sorry that [private].')).not.toEqual([]);

  await box.data(['ingest', '--yes']);
  await box.data(['ingest', '--redo', '--yes']);
  expect((await box.data(['history', 'search', 'quokka'])).conversations).toEqual([]);
  expect((await box.data(['recalls'])).recalls.length).toBeGreaterThan(1);
  for (const kept of ['pnpm', 'Vite', 'Deno']) expect(JSON.stringify(model.requests)).toContain(`We use ${kept}.`);
  expect(JSON.stringify([model.requests, await call('notes/exportAll')])).not.toMatch(/quokka/i);
  expect(filesHolding(box.home, 'quokka')).toEqual([]);
});

test('in an editor under WAYMARK=off, the chat neither recalls nor stores', async () => {
  const { box, window } = await withModel();
  await box.data(['remember', 'deploy-day', 'Deploys go out on Tuesdays.']);
  vi.stubEnv('WAYMARK', 'off');
  onTestFinished(() => void vi.unstubAllEnvs());
  const request = unlessSwitchedOff(window.request);
  const [target, prompt] = [{ cwd: box.project }, 'When do quokka deploys go out?'];
  const conversation = { source: 'waymark' as const, id: 'chat' };
  expect(await request('recall/prompt', { target, conversation, event: 'prompt', prompt })).toMatchObject({
    block: '',
  });
  await request('chat/store', { target, conversation: 'chat', turn: '1', at: new Date().toISOString(), prompt });
  await expect(request('chat/remember', { target, text: prompt })).rejects.toThrow('WAYMARK=off');
  expect(filesHolding(box.home, 'quokka')).toEqual([]);
});
