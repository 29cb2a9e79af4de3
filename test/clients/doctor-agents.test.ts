import { readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agentFiles } from '../../sidecar/connect/agent-files';
import { claudeSession, jsonLines } from '../support/conversations';
import { hooked } from './hooks-support';
import { SETTINGS_CASES } from './settings-cases';

async function connected(agent) {
  const { box, call, inputOf } = await hooked();
  const files = agentFiles(agent, box.env, box.user);
  const install = async () => (await call('agents/install', { files })).check;
  await box.data(['install', agent]);
  const check = async () => (await call('agents/check', { files: [files] })).agents[0];
  const doctor = async () =>
    (await call('sidecar/doctor')).checks.flatMap(({ name, detail }) => (name === 'agents' ? detail : [])).join('\n');
  return { box, call, inputOf, files, install, check, doctor };
}

test.each(Object.keys(SETTINGS_CASES))('settings that %s will not load are named, with their fault', async (agent) => {
  const { files, call } = await connected(agent);
  const clean = readFileSync(files.hooks);
  for (const [name, edit, warning] of SETTINGS_CASES[agent]) {
    writeFileSync(files.hooks, clean);
    edit(files.hooks);
    const { recall, warnings } = (await call('agents/connected')).agents.find((one) => one.agent === agent);
    if (warning) expect(warnings, name).toContainEqual(expect.stringMatching(warning));
    // Codex's hooks are not approved here.
    if (agent === 'codex' && !warning) expect(warnings, name).toEqual([expect.stringContaining('until you approve')]);
    else expect(recall === 'automatic', name).toBe(!warning);
  }
});

test("hooks for another launcher, a project's switch and a conversation without hooks are each found", async () => {
  const { box, files, install, check, doctor } = await connected('claude-code');
  const installed = readFileSync(files.hooks, 'utf8');
  box.write(files.hooks, installed.replaceAll(box.user, '~'));
  expect(await check()).toMatchObject({ recall: 'automatic', warnings: [] });
  box.write(files.hooks, installed.replaceAll(box.user, '/home/elsewhere'));
  expect(await check()).toMatchObject({ recall: 'tool-only', warnings: [expect.stringContaining('another launcher')] });
  expect(await install()).toMatchObject({ recall: 'automatic', warnings: [] });

  const shared = box.write(join(box.project, '.claude', 'settings.json'), '{"disableAllHooks": true}');
  expect(await doctor()).toMatch(/by tool only[^]*"disableAllHooks" in .*shop.\.claude.settings\.json/);
  box.write(join(box.project, '.claude', 'settings.local.json'), '{"disableAllHooks": false}');
  expect(await doctor()).toContain('recall is automatic');
  rmSync(shared);

  const minutesAgo = (count) => new Date(Date.now() - count * 60_000);
  utimesSync(files.hooks, minutesAgo(10), minutesAgo(10));
  claudeSession(box, { date: minutesAgo(20).toISOString() }).turn('Before it was connected');
  expect(await doctor()).toContain('recall is automatic');
  const { path } = claudeSession(box, { date: minutesAgo(5).toISOString() }).turn('Afterwards');
  const report = await doctor();
  expect(report).toContain(`ran none of Waymark's hooks in its latest conversation here, ${path}`);
  expect(report).not.toContain('recall is automatic');
});

test('the doctor looks in the transcript for each block that was handed over', async () => {
  const { box, call, inputOf, doctor } = await connected('claude-code');
  await call('notes/remember', { name: 'queue', body: 'The invoice queue runs on RabbitMQ.' });
  const handovers = () => JSON.parse(readFileSync(join(box.home, 'hooks', 'claude-code.handed.json'), 'utf8'));

  /** `recorded` is what the agent writes down of the context that it was handed. */
  async function converse(recorded, version = '2.1.358') {
    const session = claudeSession(box);
    const prompt = 'What runs the invoice queue?';
    const input = inputOf('UserPromptSubmit', session, { prompt });
    const { output } = await call('agents/hook', { agent: 'claude-code', input, expiresAt: Date.now() + 30_000 });
    await expect
      .poll(() => Date.parse(handovers().find((one) => one.conversation.endsWith(session.id)).at) < Date.now())
      .toBe(true);
    const content = [recorded(JSON.parse(output).hookSpecificOutput.additionalContext)];
    session.prompt(prompt);
    box.append(
      session.path,
      jsonLines([{ type: 'attachment', version, attachment: { type: 'hook_additional_context', content } }]),
    );
    return session;
  }

  (await converse(() => '', '2.1.50')).reply('This version records no context.');
  const cut = await converse((context) => context.slice(0, -40));
  expect(await doctor()).toMatch(/recall is automatic\. Its hook last fired at [^.]*\.$/m);
  cut.reply('RabbitMQ.');
  expect(await doctor()).toMatch(/by tool only[^]*the last block did not reach the model whole/);

  (await converse((context) => context)).reply('RabbitMQ.');
  expect(await doctor()).toMatch(/recall is automatic\..* 1 of the last 2 blocks reached the model\.$/m);
  (await converse(() => '')).reply('I do not know.');
  expect(await doctor()).toMatch(/recall is automatic[^]*2 of the last 3 blocks did not reach the model/);
  expect(JSON.stringify(handovers())).not.toContain('RabbitMQ');
});
