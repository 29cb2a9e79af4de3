import fc from 'fast-check';
import { expect, test } from 'vitest';
import { builtinDistiller } from '../../../sidecar/walker/builtin';
import { openMemory, person, ran, talk, turnsOf } from './memory';

test('costs nothing', () => {
  const request = { background: [], turns: turnsOf(talk('Hello.')), related: () => [], mayWait: true };
  expect(builtinDistiller.estimate(request)).toMatchObject({ calls: 0, usd: 0 });
});

test('background turns yield no notes', async () => {
  const [first, second] = turnsOf(talk('Always sign commits.', 'OK.', 'What time is it?', 'Noon.'));
  expect(await openMemory().walk([first], [second])).toEqual({ kind: 'notes', notes: [], retire: [] });
});

test.each(['a', ' ', '`', '"', '(', '- ', 'ok, ', 'always ', 'Never use a. ', '\n', '<a>\n', 'a.', '总是', 'for a, '])(
  'gets through a full request of %j',
  async (unit) => {
    const text = unit.repeat(builtinDistiller.capacityChars / 2 / unit.length);
    const { notes } = await openMemory().ingest([...talk(text, text), ran(text)]);
    expect(notes.length).toBeLessThanOrEqual(1);
  },
);

test('lets other work run, even while it reads the background', async () => {
  const turns = turnsOf(talk('Hello.', 'Hi.', 'Always sign commits.', 'OK.'));
  let waited = false;
  setImmediate(() => (waited = true));
  const related = () => {
    expect(waited).toBe(true);
    return [];
  };
  const context = { purpose: 'live', project: 'test', signal: new AbortController().signal } as const;
  await builtinDistiller.distil(
    { background: turns.slice(0, 1), turns: turns.slice(1), related, mayWait: false },
    context,
  );
  expect.hasAssertions();
});

test('any talk gives the same well-formed drafts every time', async () => {
  const word = fc.oneof(
    fc.constantFrom(
      'Always',
      'never',
      'use',
      'we use',
      'pnpm',
      'No,',
      'Settled:',
      'only',
      '`a_b`',
      '42',
      '.',
      '?',
      '\n',
      'constructor',
    ),
    fc.string({ unit: 'grapheme', maxLength: 8 }),
  );
  const text = fc.array(word, { maxLength: 25 }).map((parts) => parts.join(' '));
  await fc.assert(
    fc.asyncProperty(fc.array(text, { maxLength: 8 }), async (texts) => {
      const conversation = [person('Hello.'), ...talk(...texts)];
      const distilled = await openMemory().ingest(conversation);
      expect(await openMemory().ingest(conversation)).toEqual(distilled);
      for (const { name, body, description, turns } of distilled.notes) {
        expect(name).toMatch(/^[\p{L}\p{M}\p{N}]+(?:-[\p{L}\p{M}\p{N}]+)*$/u);
        expect(body).not.toBe('');
        expect(description).not.toContain('\n');
        expect(turns).not.toEqual([]);
      }
    }),
  );
});
