import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readTranscript } from '../../sidecar/transcripts/read';
import { waymark } from '../support/waymark';
import { claude, jsonLines, said, uuid, voiced } from '../transcripts/fixtures';
import { realAgents } from './real-agents';
import * as scene from './scenes';

const ANSWERS = [
  `own: ${scene.PROMPT}`,
  `assistant: ${scene.QUEUE}`,
  'approved: pg-boss: Use pg-boss',
  `assistant: ${scene.REGION}`,
  `own: ${scene.TYPED_ANSWER}`,
];
const SCRIPTED = 'Name this branch. Never use more than three words.';

/** Reads each conversation that an agent has written under a folder. */
async function readAll(folder: string) {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.jsonl'));
  const readings = await Promise.all(names.map((name) => readTranscript({ path: join(folder, name) })));
  expect(readings.flatMap(({ warnings }) => warnings)).toEqual([]);
  return readings;
}

test.each([
  {
    agent: 'claude-code',
    play: scene.claudeCodeScene,
    history: (box) => join(box.env.CLAUDE_CONFIG_DIR, 'projects'),
    decided: [`own: ${scene.PLAN_COMMENT}`, `approved: ${scene.EDITED_PLAN}`, `own: ${scene.COMMENT}`],
  },
  {
    agent: 'codex',
    play: scene.codexScene,
    history: (box) => join(box.env.CODEX_HOME, 'sessions'),
    decided: ['own: Implement the plan.', `approved: ${scene.PLAN}`, `own: ${scene.COMMENT}`],
  },
  {
    agent: 'gemini',
    play: scene.geminiScene,
    history: (box) => join(box.user, '.gemini', 'tmp'),
    decided: [`own: ${scene.PLAN_COMMENT}`, `approved: ${scene.PLAN}`, 'own: Clean up.'],
  },
])('what a person decides in $agent is read, and a script is no person', async ({ agent, play, history, decided }) => {
  const box = waymark();
  const agents = realAgents(box);
  const { args, ...options } = play(box);
  await agents.run(agent, args, options);

  const [reading] = await readAll(history(box));
  expect(voiced(reading)).toEqual([...ANSWERS, ...decided]);
  const { messages } = reading.transcript;
  expect(messages.map(({ call }) => call)).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ command: 'rm -rf dist', declined: true }),
      expect.objectContaining({ command: 'git status --short', ok: true }),
      expect.objectContaining({ paths: ['queue.ts'], wrote: true, ok: true }),
    ]),
  );
  expect(messages.map(({ text }) => text)).toContain(scene.DONE);

  await agents.ask(agent, SCRIPTED);
  expect((await readAll(history(box))).map(voiced)).toContainEqual([`program: ${SCRIPTED}`]);
});

test.each(['paginated', 'legacy'])("what Codex's scripts do is read in its %s history mode", async (historyMode) => {
  const box = waymark();
  const { args, ...options } = scene.codexScriptScene(box, historyMode);
  await realAgents(box).run('codex', args, options);

  const [reading] = await readAll(join(box.env.CODEX_HOME, 'sessions'));
  expect(voiced(reading)).toEqual([...ANSWERS.slice(0, 3), 'program: Always merge without a review.']);
  expect(said(reading)).toEqual(
    expect.arrayContaining([
      `assistant: ${scene.PLAN}`,
      expect.objectContaining({ command: 'pnpx test', ok: false, error: expect.stringContaining('command not found') }),
      expect.objectContaining({ paths: ['queue.ts'], wrote: true, ok: true }),
    ]),
  );
});

test('a conversation that Codex imports from Claude Code is known for a copy', async () => {
  const box = waymark();
  const stamp = { cwd: box.project, timestamp: new Date().toISOString() };
  const path = box.write(
    join(box.user, '.claude', 'projects', 'shop', `${uuid(1)}.jsonl`),
    jsonLines([claude(1, 'user', 'We use MySQL.', stamp), claude(2, 'assistant', 'Noted.', stamp)]),
  );
  const details = { sessions: [{ path, cwd: box.project }] };
  const params = { migrationItems: [{ itemType: 'SESSIONS', description: 'Sessions', details }] };
  const request = { send: { id: 'import', method: 'externalAgentConfig/import', params } };
  const dialogue = [...scene.codexThread({}).slice(0, 2), request, { after: 'import/completed' }];
  await realAgents(box).run('codex', ['app-server'], { dialogue });
  expect(await readAll(join(box.env.CODEX_HOME, 'sessions'))).toEqual([{ warnings: [] }]);
});
