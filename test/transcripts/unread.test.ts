import { readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { waymark } from '../support/waymark';
import { header, item, prompt, reply, turn } from './codex-records';
import { claude, codex, exchanges, jsonLines, read, said } from './fixtures';

/** A valid Zstandard frame with one stored block. */
function zstd(text: string) {
  const start = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x58, 0, 0, 0]);
  start.writeUIntLE((Buffer.byteLength(text) << 3) | 1, 6, 3);
  return Buffer.concat([start, Buffer.from(text)]);
}

describe('compressed rollouts', () => {
  const compressed = readFileSync('test/formats/missed/fixtures/history/rollout-plan.jsonl.zst');

  test('one is read, and one that is cut short is an error', async () => {
    expect(said(await read(compressed))[0]).toBe('user: How would we add gift cards?');
    await expect(read(compressed.subarray(0, -30))).rejects.toMatchObject({ code: 'bad-input' });
  });

  test('one is found, and stays one conversation when Codex expands it to go on', async () => {
    const box = waymark();
    const path = join(box.env.CODEX_HOME, 'sessions/2026/03/04/rollout-a.jsonl');
    const first = jsonLines([header({ cwd: box.project }), ...turn(1, [prompt('Always use tabs.'), reply('OK.')])]);
    box.write(`${path}.zst`, zstd(first));
    await box.data(['on']);
    await box.data(['seat', 'primary', 'builtin']);
    expect(await box.data(['ingest'])).toMatchObject({ ingested: 1, created: 1 });

    box.write(path, first + jsonLines(turn(2, [prompt('Never use default exports.'), reply('OK.')])));
    expect(await box.data(['ingest'])).toMatchObject({ ingested: 1, created: 1, warnings: [] });
    box.write('next.zst', zstd(readFileSync(path, 'utf8')));
    renameSync(join(box.root, 'next.zst'), `${path}.zst`);
    rmSync(path);
    expect(await box.data(['ingest', box.env.CODEX_HOME])).toMatchObject({ ingested: 0, warnings: [] });
    expect((await box.data(['history', 'list'])).conversations).toHaveLength(1);
  });
});

describe('a record that follows a torn one', () => {
  const [before, torn, after] = ['First', 'Caf\u00e9 {"a": \u20ac}', 'Last } "one"\\'].map((text, n) =>
    Buffer.from(jsonLines([claude(n, 'user', text)])),
  );

  test('is read wherever the tear is, and the tear is reported', async () => {
    for (let length = 1; length < torn.length - 1; length++) {
      const reading = await read(Buffer.concat([before, torn.subarray(0, length), after]));
      expect(said(reading)).toEqual(['user: First', 'user: Last } "one"\\']);
      expect(reading.warnings).toEqual([expect.stringContaining('the start of line 2')]);
    }
  });

  test('loses nothing when only the line break is missing', async () => {
    const reading = await read(Buffer.concat([before, torn.subarray(0, -1), after]));
    expect([said(reading).length, reading.warnings]).toEqual([3, []]);
  });

  test('is not made up from the inside of the torn one', async () => {
    const reading = await read('{"role":"user","content":"A"}\n{"quoted":{"role":"user","content":"B"}\n');
    expect(said(reading)).toEqual(['user: A']);
  });
});

describe('a file that is not understood', () => {
  const records = exchanges('Build');
  const many = (record: object) => Array.from({ length: 20 }, () => record);

  test.each([
    ['claude-code', { type: 'turn', sessionId: 'one' }, '"turn"'],
    ['codex', item('Utterance'), '"event_msg/Utterance"'],
    ['codex', codex('Dear diary, my password', {}), 'unknown type\\.'],
    ['gemini', { id: 'x', type: 'model', content: 'Hello' }, '"model"'],
    ['copilot', { kind: 7, k: [] }, '"kind-7"'],
    ['copilot runtime', { type: 'turn.said', data: {} }, '"turn.said"'],
  ])('%s: mostly unknown records are reported, and a few are not', async (format, unknown, named) => {
    expect((await read([...records[format], ...many(unknown)])).warnings).toEqual([
      expect.stringMatching(`messages may be missing, and 20 of its \\d+ records .*${named}`),
    ]);
    expect((await read([...records[format], unknown])).warnings).toEqual([]);
  });

  test.each([
    ['claude-code', [claude(1, 'user', [{ type: 'words', words: 'Hi' }])]],
    ['codex', [header(), item('UserMessage', { words: 'Hi' })]],
    [
      'gemini',
      [
        { sessionId: 'a', projectHash: 'b' },
        { id: '1', type: 'gemini', words: 'Hi' },
      ],
    ],
    ['copilot', [{ sessionId: 'a', requests: [{ requestId: 'r', words: 'Hi' }] }]],
    ['plain', [{ role: 'user', content: [{ type: 'words', words: 'Hi' }] }]],
  ])('%s: turns that yield nothing are reported', async (_, content) => {
    expect(await read(content)).toEqual({ warnings: [expect.stringContaining('no message could be read')] });
  });

  test('doctor shows it, even with no known folder, and leaves out a conversation that has not begun', async () => {
    const box = waymark();
    const put = (name, content) => box.write(join(box.env.CODEX_HOME, 'sessions/2026/03', name), jsonLines(content));
    const changed = put('04/rollout-a.jsonl', [header({ cwd: box.project }), item('Utterance')]);
    const alien = put('05/rollout-b.jsonl', [{ v: 3, utterance: 'Hi' }]);
    const unbegun = put('04/rollout-c.jsonl', [header({ id: 'two', cwd: box.project })]);
    await box.data(['on']);
    const { stdout } = await box.run(['doctor']);
    expect(stdout).toContain(`${changed}: no message could be read`);
    expect(stdout).toContain(`${alien} is not a transcript in a known format`);
    expect(stdout).not.toContain(unbegun);
    expect((await box.data(['read', unbegun])).warnings).toEqual([expect.stringContaining('no conversation to keep')]);
  });
});
