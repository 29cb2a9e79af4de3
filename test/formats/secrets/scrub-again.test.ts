import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { Replica } from '../../../sidecar/sync/records/replica';
import { MemoryRecord } from '../../../sidecar/sync/records/record-schemas';
import { Memories } from '../../../sidecar/memory/memories';
import { isScrubDue } from '../../../sidecar/memory/scrub-store';
import { listNotes } from '../../../sidecar/notes/note-storage';
import { withScratchMemory } from '../../../sidecar/memory/scratch-memory';
import { scrubTranscript } from '../../../sidecar/transcripts/scrub-messages';
import { dictated, PRICES } from '../../support/distilling';
import { filesHolding } from '../../support/files';
import { scratchFolder } from '../../support/scratch';
import { scriptedModel } from '../../support/scripted-model';
import { waymark } from '../../support/waymark';

/** A home and its two exports as version 0.1.0 wrote them. Every secret that it let through has "madeUp" in it. */
const fixture = (name) => resolve('test/formats/secrets/fixtures', name);
const LEAKED = /madeup|quokka/i;

test('what an earlier release stored is scrubbed before it is given out, and leaves the disk', async () => {
  const box = waymark();
  cpSync(fixture('home'), box.home, { recursive: true });
  expect(filesHolding(box.home, 'madeUp').length).toBeGreaterThan(5);
  const data = (...args) => box.data([...args, '--project', 'shop']);

  expect(JSON.stringify(await data('recalls'))).not.toMatch(LEAKED);
  expect(JSON.stringify(await data('export'))).not.toMatch(LEAKED);
  const { block } = await data('inject', 'Which database do reports read from, and what is the VPN login?');
  expect(block).toContain('Reports read from shop:[redacted]@tcp(replica:3306)/shop.');
  expect(block).toContain('The VPN login is ci / [redacted].');

  const model = await scriptedModel(dictated);
  const window = await box.window('background');
  await window.request('models/add', { name: 'scripted', baseUrl: model.url, model: 'scripted-1', ...PRICES });
  await window.request('models/seat', { seat: 'primary', name: 'scripted' });
  await data('ingest', '--redo', '--yes');
  expect(JSON.stringify(model.requests)).toContain('I signed in with [redacted] and seeded it.');
  expect(JSON.stringify(model.requests)).toContain('DB_PASSWORD=[redacted] from now on');
  expect(JSON.stringify(model.requests)).not.toMatch(LEAKED);

  expect((await data('show', 'reports-database')).versions).toHaveLength(2);
  expect((await data('history', 'search', 'seeded')).conversations).toHaveLength(1);
  expect((await data('history', 'search', 'madeUp')).conversations).toEqual([]);
  expect([...filesHolding(box.home, 'madeUp'), ...filesHolding(box.home, 'quokka')]).toEqual([]);
  expect(filesHolding(box.home, 'tcp(replica:3306)').join()).toContain('turns.jsonl');
});

test('a prompt that cannot wait gets the store once its notes are scrubbed, and no sooner', async () => {
  const home = scratchFolder();
  cpSync(fixture('home'), home, { recursive: true });
  const memories = new Memories(home);
  const address = memories.ofProject(readdirSync(join(home, 'projects'))[0]);
  let finishOpening;
  const opening = new Promise<void>((settle) => (finishOpening = settle));
  memories.onOpen(() => opening);

  const early = await memories.use(
    address,
    ({ store }) => ({ store, notes: JSON.stringify(listNotes(store, true)) }),
    0,
  );
  expect(early.notes).toContain('Reports read from shop:[redacted]');
  expect(early.notes).not.toMatch(LEAKED);
  finishOpening();
  expect(await memories.use(address, ({ store }) => store === early.store && !isScrubDue(store))).toBe(true);
  memories.close();
});

test.each(['all.jsonl', 'notes.jsonl'])('the export %s of an earlier release is scrubbed on import', async (file) => {
  const box = waymark();
  await box.data(['on']);
  await box.data(['import', fixture(file)]);
  const names = await box.names();
  expect(names).toContainEqual(expect.stringMatching(/^mail-redacted-\w{6}$/));
  await box.data(['import', fixture(file)]);
  expect(await box.names()).toEqual(names);
  expect(filesHolding(box.home, 'madeUp')).toEqual([]);
});

test('records that an earlier release synced are scrubbed, and those that changed are sent back', async () => {
  const [, ...lines] = readFileSync(fixture('all.jsonl'), 'utf8').trim().split('\n');
  const records = lines.map((line) => MemoryRecord.parse(JSON.parse(line)));
  await withScratchMemory(scratchFolder(), async (memory) => {
    const replica = new Replica(memory);
    await replica.merge(records, (record, _effect, inSync) =>
      expect(inSync).toBe(!LEAKED.test(JSON.stringify(record))),
    );
    await replica.merge(records, (_record, effect) => expect(effect).toMatch(/unchanged|none/));
    const stored = JSON.stringify(memory.store.all('SELECT * FROM notes JOIN versions ON note = notes.id'));
    expect(stored).toContain('shop:[redacted]@tcp');
    expect(stored).not.toMatch(/madeup/i);
  });
});

test('a backup loses its secrets, their repeats, and the half of one that ends its title', () => {
  const texts = ['The QA login is ci / Zq7madeUp41x', 'Zq7madeUp41x works.'];
  const messages = texts.map((text, at) => ({ id: `${at}`, key: `${at}`, role: 'user' as const, text }));
  const title = texts[0].slice(0, 26);
  expect(scrubTranscript({ id: 'a', source: 'plain', title, messages, replying: false, compacted: 0 })).toMatchObject({
    title: 'The QA login is ci / [redacted]',
    messages: [{ text: 'The QA login is ci / [redacted]' }, { text: '[redacted] works.' }],
  });
});
