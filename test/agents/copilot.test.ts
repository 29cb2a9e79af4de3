import { randomUUID } from 'node:crypto';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readTranscript } from '../../sidecar/transcripts/read';
import { jsonLines } from '../support/conversations';
import { waymark } from '../support/waymark';
import { realAgents } from './real-agents';

/** Each is found in a request by its body's first word. */
const NOTES = [
  { name: 'rule', body: 'Zebra: write British English.', kind: 'preference', applies: { when: 'always', to: [] } },
  { name: 'orders-database', body: 'Okapi: the orders database is Postgres 16.' },
  { name: 'seed', body: 'Walrus: seeding wipes the orders.', applies: { when: 'commands', to: ['seedctl load'] } },
  { name: 'prices', body: 'Marmot: prices are whole cents.', applies: { when: 'files', to: ['prices.ts'] } },
  { name: 'missing', body: 'Quokka: on "seedctl: command not found", enter the dev shell.' },
];
const QUESTION = 'Which database do we use for orders?';
const given = (request: string) => (request.match(/Zebra|Okapi|Walrus|Marmot|Quokka/g) ?? []).sort().join(' ');
const call = (name, input) => ({ call: { name, input } });

/** Copilot is connected in a folder that `COPILOT_HOME` names. */
async function connected() {
  const box = waymark();
  const agents = realAgents(box);
  const folder = join(box.root, 'my copilot');
  const env = { COPILOT_HOME: folder };
  await box.data(['on']);
  await box.data(['seat', 'primary', 'builtin']);
  await box.data(['config', 'set', 'recall.deadlineMs', '9000']);
  await box.data(['import', box.write('notes.jsonl', jsonLines(NOTES))]);
  await box.data(['install', 'copilot'], { env });
  const id = randomUUID();
  return {
    box,
    folder,
    ask: (prompt, { args = [], session = id, ...options } = {}) =>
      agents.ask('copilot', prompt, { args: ['--session-id', session, ...args], extraEnv: env, ...options }),
    run: (args, options) => agents.run('copilot', ['--session-id', id, ...args], { extraEnv: env, ...options }),
    transcript: join(folder, 'session-state', id, 'events.jsonl'),
    bodies: async () => (await box.data(['list'])).notes.map(({ body }) => body).join('\n'),
  };
}

test('Copilot CLI gets notes at the start, with a prompt, with tool calls and in a subagent, and is filed', async () => {
  const { box, ask, bodies, transcript } = await connected();
  const { requests } = await ask(QUESTION, {
    steps: [
      call('bash', { command: 'seedctl load --all', description: 'Seed' }),
      call('create', { path: join(box.project, 'prices.ts'), file_text: 'export {};\n' }),
      call('task', { agent_type: 'general-purpose', name: 'look', description: 'Look', prompt: 'Never use tools.' }),
      call('bash', { command: 'seedctl load', description: 'Seed' }),
      { reply: 'I looked.' },
      call('waymark-remember', { name: 'deploy-day', body: 'Deploys happen on Tuesdays only.' }),
    ],
  });
  const all = 'Marmot Okapi Quokka Walrus Zebra';
  expect(requests.map(given)).toEqual([
    ...['Okapi Zebra', 'Okapi Quokka Walrus Zebra', all],
    ...['Zebra', 'Quokka Walrus Zebra'],
    ...[all, all],
  ]);
  expect(await box.data(['show', 'deploy-day'])).toMatchObject({ author: 'agent' });

  // A resumed conversation has lost what the start hook gave.
  const resumed = await ask('We decided to use RabbitMQ for the invoice queue. The password is hunter2abc.');
  expect(given(resumed.requests[0])).toContain('Zebra');
  await expect.poll(bodies).toContain('RabbitMQ');
  const kept = JSON.stringify(await readTranscript({ path: transcript }));
  expect(kept).toMatch(/seedctl: command not found[^]*prices\.ts[^]*RabbitMQ/);
  expect(kept).not.toMatch(/hunter2abc|Zebra|Okapi|Walrus|Never use tools|I looked/);
  expect((await box.run(['doctor'])).stdout).toMatch(
    /Copilot: recall is automatic[^]*that the last \d blocks reached the model/,
  );
  expect(existsSync(join(box.user, '.copilot'))).toBe(false);
});

test("a prompt gets its notes once beside the extension's hooks, and the user's own hook keeps its context", async () => {
  const { box, folder, ask } = await connected();
  const plugin = join(box.root, 'Application Support', 'plugin');
  cpSync('dist/plugin', plugin, { recursive: true });
  const own = { type: 'command', command: `echo '{"additionalContext":"OWN-CONTEXT"}'` };
  box.write(join(folder, 'hooks', 'own.json'), JSON.stringify({ version: 1, hooks: { UserPromptSubmit: [own] } }));
  const options = { args: ['--plugin-dir', plugin], extraEnv: { COPILOT_HOME: folder } };

  const { requests } = await ask(QUESTION, options);
  expect(requests.map(given)).toEqual(['Okapi Zebra']);
  expect(requests[0].includes('OWN-CONTEXT')).toBe(true);

  await box.data(['uninstall', 'copilot'], { env: options.extraEnv });
  const alone = await ask(QUESTION, { ...options, session: randomUUID() });
  expect(alone.requests.map(given)).toEqual(['Okapi Zebra']);
});

test.skipIf(process.env.WAYMARK_AGENTS === 'short')(
  'in its terminal, Copilot shows what was recalled, an answer is filed, and a compaction brings the briefing back',
  async () => {
    const { box, folder, run, bodies } = await connected();
    box.write(join(folder, 'config.json'), JSON.stringify({ trustedFolders: [box.project] }));
    const queue = { type: 'string', title: 'Queue', enum: ['pg-boss', 'BullMQ'] };
    const { requests } = await run(['--allow-all-tools', '--screen-reader', '-i', QUESTION], {
      terminal: true,
      timeoutMs: 60_000,
      steps: [
        call('ask_user', { message: 'Which job queue should we use?', requestedSchema: { properties: { queue } } }),
        { reply: 'Chosen.' },
        { reply: 'We talked.' },
        { reply: 'Going on.\n\nStill.' },
      ],
      dialogue: [
        { after: 'orders-database' },
        { after: 'BullMQ', keys: ['\r'] },
        { after: 'Chosen.', keys: ['', '', '/compact', '\r'] },
        { after: 'Compaction completed', keys: ['Go on', '\r'] },
        { after: 'Going on.', keys: ['', '', '/exit', '\r'] },
      ],
    });
    expect(given(requests.at(-1))).toBe('Zebra');
    await expect.poll(bodies).toContain('pg-boss');
  },
);
