import * as fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { layoutOf } from '../../sidecar/store/layout';
import { openStore } from '../../sidecar/store/open';
import { damageReports } from '../../sidecar/store/set-aside';
import { parseReply } from '../../sidecar/walker/model/parse-reply';
import { readTree } from '../support/files';
import { scratchFolder } from '../support/scratch';
import { exchanges, jsonLines, read, said } from '../transcripts/fixtures';
import { HOUR_MS, runs } from './scale';

const DEEP = 50_000;
const INSERTS = ['"', '\\', '\n', '{', '}', '[', ',', 'null', '\0', '\\ud800', '"__proto__":{"polluted":1},', '1e999'];

/** Damage of the kinds that disks, editors and crashes do. */
const damage = fc.record({
  kind: fc.constantFrom('flip', 'cut', 'drop', 'repeat', 'insert', 'zero'),
  at: fc.nat(9999).map((part) => part / 10_000),
  length: fc.integer({ min: 1, max: 300 }),
  text: fc.constantFrom(...INSERTS),
});

function damaged(bytes, { kind, at, length, text }) {
  const start = Math.floor(at * bytes.length);
  const [head, middle, tail] = [
    bytes.subarray(0, start),
    bytes.subarray(start, start + length),
    bytes.subarray(start + length),
  ];
  const parts = {
    flip: [head, middle.map((byte, index) => (index === 0 ? byte ^ (1 << (length % 8)) : byte)), tail],
    cut: [head],
    drop: [head, tail],
    repeat: [head, middle, middle, tail],
    insert: [head, Buffer.from(text), middle, tail],
    zero: [head, Buffer.alloc(middle.length), tail],
  };
  return Buffer.concat(parts[kind]);
}

const FORMATS = Object.entries(exchanges('Build it'));

test.each(FORMATS)(
  'a damaged %s transcript is read as far as it can be, or refused with an error that names it',
  async (_, records) => {
    const property = fc.asyncProperty(fc.array(damage, { minLength: 1, maxLength: 4 }), async (damages) => {
      const reading = await read(damages.reduce(damaged, Buffer.from(jsonLines(records)))).catch((error) => {
        expect(error).toMatchObject({
          code: expect.stringMatching(/^(unknown-format|bad-input)$/),
          message: expect.stringContaining('talk.jsonl'),
        });
      });
      const messages = reading?.transcript?.messages ?? [];
      expect(new Set(messages.map(({ key }) => key)).size).toBe(messages.length);
      for (const { text, at } of messages)
        expect([text.isWellFormed(), Date.parse(at ?? '2026')]).toEqual([true, expect.any(Number)]);
      expect({}.polluted).toBeUndefined();
    });
    await fc.assert(property, runs(20_000, 500));
  },
  HOUR_MS,
);

test.each(FORMATS)(
  'a value nested 50,000 deep anywhere in a %s transcript costs at most its own line',
  async (_, records) => {
    const lines = jsonLines([...records]);
    const values = [...lines.matchAll(/(?<=":)"(?:[^"\\]|\\.)*"/g)];
    for (const deep of ['['.repeat(DEEP) + ']'.repeat(DEEP), '{"content":'.repeat(DEEP) + '1' + '}'.repeat(DEEP)]) {
      for (const { index, 0: value } of values) {
        const spoiled = lines.slice(0, index) + deep + lines.slice(index + value.length);
        expect(said(await read(spoiled + lines)).length).toBeGreaterThan(0);
      }
    }
  },
);

test(
  "a distiller's damaged or arbitrary reply is refused, or gives only whole notes",
  () => {
    const note = { name: 'db', body: 'We use "Postgres" {16}.', kind: 'decision', turns: [1, 7], files: ['a.ts'] };
    const valid = Buffer.from(`Here:\n${JSON.stringify({ notes: [note, { ...note, name: 'b' }], retire: ['old'] })}`);
    const field = fc.constantFrom('name', 'body', 'kind', 'turns', 'files', 'conflicts');
    const answers = fc.oneof(
      fc.array(damage, { maxLength: 3 }).map((damages) => damages.reduce(damaged, valid).toString()),
      fc.dictionary(field, fc.jsonValue()).map((fields) => JSON.stringify({ notes: [{ ...note, ...fields }] })),
      fc.dictionary(fc.constantFrom('notes', 'retire', 'wait'), fc.jsonValue()).map((reply) => JSON.stringify(reply)),
      fc.string({ unit: 'binary' }),
    );
    let accepted = 0;
    const property = fc.property(answers, (answer) => {
      const reply = parseReply(answer, { mayWait: false, background: [], turns: [{ number: 1 }] });
      if (!reply) return;
      accepted++;
      expect(reply.kind).toBe('notes');
      for (const { name, body, turns = [1], files = [] } of reply.notes) {
        for (const words of [name, body]) expect(words).toMatch(/[\p{L}\p{N}]/u);
        expect([new Set(turns), files.every((file) => typeof file === 'string')]).toEqual([new Set([1]), true]);
      }
    });
    fc.assert(property, runs(100_000, 3000));
    expect(accepted).toBeGreaterThan(100);
  },
  HOUR_MS,
);

test(
  'a store with any one file damaged opens, invents nothing, and keeps what it could not read',
  async () => {
    const format = ['CREATE TABLE things (id INTEGER PRIMARY KEY, value)'];
    const [whole, work] = [scratchFolder(), join(scratchFolder(), 'copy')];
    const all = Array.from({ length: 12 }, (_, id) => ({ id, value: `value ${id}` }));
    const store = await openStore(join(whole, 'store.sqlite'), format);
    for (const { id, value } of all) {
      store.run('INSERT INTO things VALUES (?, ?)', [id, value]);
      if (id === 3 || id === 7) store.snapshot();
    }
    store.close();

    const layout = layoutOf(join(work, 'store.sqlite'));
    const files = fc.constantFrom('journal', 'snapshot', 'previousJournal', 'previousSnapshot');
    const property = fc.asyncProperty(files, damage, async (file, how) => {
      fs.rmSync(work, { recursive: true, force: true });
      fs.cpSync(whole, work, { recursive: true, preserveTimestamps: true });
      const bytes = damaged(fs.readFileSync(layout[file]), how);
      fs.writeFileSync(layout[file], bytes);

      const opened = await openStore(layout.snapshot, format);
      const rows = opened.all('SELECT * FROM things ORDER BY id');
      opened.close();
      expect(all).toEqual(expect.arrayContaining(rows));
      if (file !== 'journal') expect(rows).toEqual(all);
      expect(rows.slice(0, 8)).toEqual(all.slice(0, 8));
      // A journal that lost whole lines at its end looks like one that never had them.
      const endsCleanly = bytes.length === 0 || (bytes.at(-1) === 10 && rows.at(-1).id === rows.length - 1);
      if (rows.length === all.length || endsCleanly) return;
      expect(damageReports(layout.snapshot)).not.toEqual([]);
      const aside = Object.entries(readTree(work)).filter(([path]) => path.includes('set-aside'));
      expect(aside.some(([, content]) => content !== '' && bytes.toString('latin1').endsWith(content))).toBe(true);
    });
    await fc.assert(property, runs(3000, 120));
  },
  HOUR_MS,
);
