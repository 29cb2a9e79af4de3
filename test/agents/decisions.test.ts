import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readTranscript } from '../../sidecar/transcripts/read';
import { waymark } from '../support/waymark';
import { voiced } from '../transcripts/fixtures';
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
