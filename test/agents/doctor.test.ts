import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { agentFiles } from '../../sidecar/connect/agent-files';
import { SETTINGS_CASES } from '../clients/settings-cases';
import { waymark } from '../support/waymark';
import { installed, realAgents } from './real-agents';

const IN_SHORT_FORM = /before tools|since their approval/;
const casesOf = (agent) =>
  SETTINGS_CASES[agent].filter(([name]) => process.env.WAYMARK_AGENTS !== 'short' || IN_SHORT_FORM.test(name));
const AGENTS = Object.keys(SETTINGS_CASES).filter((agent) => casesOf(agent).length > 0);

test.each(AGENTS)('recall is called automatic only of settings that %s loads', async (agent) => {
  const box = waymark();
  const agents = realAgents(box);
  const { call } = await box.window('background');
  await call('projects/on');
  await call('config/set', { name: 'recall.deadlineMs', value: 9000 });
  await call('notes/remember', { name: 'queue', body: 'The invoice queue runs on RabbitMQ.' });
  const files = agentFiles(agent, box.env, box.user);
  await call('agents/install', { files });
  if (agent === 'codex') await agents.approveCodexHooks();
  const clean = readFileSync(files.hooks);

  for (const [name, edit] of casesOf(agent)) {
    writeFileSync(files.hooks, clean);
    edit(files.hooks);
    const [{ recall }] = (await call('agents/check', { files: [files] })).agents;
    // Gemini CLI does not start with settings that it cannot read.
    const { sent } = await agents.ask(agent, 'What runs the invoice queue?').catch((error) => {
      expect(error.message).toContain('fix the configuration file');
      return { sent: '' };
    });
    expect(recall === 'automatic', name).toBe(sent.includes('RabbitMQ'));
  }
});

test('Claude Code itself is asked about the settings that Waymark has no rule for', async () => {
  // The sidecar starts the program, so it too is cut off from the network.
  const box = waymark({ through: ['unshare', process.getuid() === 0 ? '-n' : '-rn'] });
  const env = { PATH: [installed('agents', 'node_modules', '.bin'), box.env.PATH].join(delimiter) };
  const file = join(box.env.CLAUDE_CONFIG_DIR, 'settings.json');
  box.write(file, JSON.stringify({ permissions: { defaultMode: 'relaxed', allow: ['bash(('] } }));
  expect((await box.data(['install', 'claude-code'], { env })).check).toMatchObject({
    recall: 'tool-only',
    warnings: [expect.stringContaining('does not accept "permissions.defaultMode" as written')],
  });
  box.write(file, readFileSync(file, 'utf8').replace('relaxed', 'plan'));
  expect((await box.data(['install', 'claude-code'], { env })).check).toMatchObject({
    recall: 'automatic',
    warnings: [],
  });
});
