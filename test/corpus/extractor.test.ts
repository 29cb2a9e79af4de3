import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { readTranscript } from '../../sidecar/transcripts/read';
import type { Message } from '../../sidecar/transcripts/transcript';
import { dataPath } from '../support/data';
import { notesFrom, openMemory } from '../walker/builtin/memory';

const conversations: Message[][] = [];
const chars = (texts: string[]) => texts.reduce((sum, text) => sum + text.length, 0);

beforeAll(async () => {
  const folder = dataPath('transcripts', 'claude-code');
  for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort()) {
    const reading = name.endsWith('.jsonl') ? await readTranscript({ path: join(folder, name) }) : undefined;
    if (reading?.transcript) conversations.push(reading.transcript.messages);
  }
});

test('note bodies total under a tenth of the conversation text', async () => {
  // A store for each conversation, so that no note is hidden by a later update.
  const notes = (await Promise.all(conversations.map((messages) => notesFrom(messages)))).flat();
  const said = chars(conversations.flat().map((message) => message.text));
  expect(notes.length).toBeGreaterThan(0);
  expect(chars(notes.map((note) => note.body))).toBeLessThan(said / 10);
});

test('walking turn by turn ends in the same notes as an ingest', async () => {
  for (const messages of conversations) {
    const memory = openMemory();
    await memory.live(messages);
    expect(memory.bodies().sort()).toEqual((await notesFrom(messages)).map((note) => note.body).sort());
  }
});
