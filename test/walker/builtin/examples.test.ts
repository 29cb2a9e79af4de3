import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { readTranscript } from '../../../sidecar/transcripts/read';
import { openMemory } from './memory';

const folder = fileURLToPath(new URL('../../../examples/history/', import.meta.url));

test.each(['ingest', 'live'] as const)('the example history leaves what holds at its end (%s)', async (walk) => {
  const memory = openMemory();
  for (const name of readdirSync(folder).sort()) {
    const { transcript } = await readTranscript({ path: folder + name });
    await memory[walk](transcript.messages);
  }
  const kept = memory.bodies().join('\n');
  for (const part of ['Postgres 16', 'integer cents', '14 days', 'client.gen.ts', '`pnpm test`']) {
    expect(kept).toContain(part);
  }
  expect(kept).not.toMatch(/Postgres 15|10 days|5%|Redis|`npm test`|PDF|weekend/);
});
