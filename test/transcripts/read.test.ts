import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { MAX_LINE_BYTES } from '../../sidecar/transcripts/lines';
import { readTranscript } from '../../sidecar/transcripts/read';
import { scratchFolder } from '../support/scratch';
import { exchanges, jsonLines, put, read, said } from './fixtures';

const PROMPT = 'Build the café 🏗 app.';

describe.each(Object.entries(exchanges(PROMPT)))('%s', (format, records) => {
  const [source] = format.split(' ');
  const text = jsonLines(records);
  const utf16 = Buffer.from(`\ufeff${text}`, 'utf16le');

  test('keeps the words and the evidence of the call', async () => {
    const reading = await read(text);
    expect(reading).toMatchObject({ transcript: { source, title: PROMPT, replying: false }, warnings: [] });
    expect(said(reading)).toEqual([
      `user: ${PROMPT}`,
      // Cursor records no results.
      { name: expect.any(String), command: 'make', ok: source === 'cursor' ? undefined : true },
      'assistant: Built.',
    ]);
  });

  test.each([
    ['a BOM', `\ufeff${text}`],
    ['CRLF and blank lines', `\r\n${text.replaceAll('\n', '\r\n\r\n')}`],
    ['CR', text.replaceAll('\n', '\r')],
    ['UTF-16LE', utf16],
    ['UTF-16BE', Buffer.from(utf16).swap16()],
    ['no last line break', text.trimEnd()],
    ['a half-written last line', `${text}{"role":"us`],
    ['half a character at the end', Buffer.from(`${text}{"role":"user","content":"🏗`).subarray(0, -2)],
    ['a JSON list', JSON.stringify(records, null, 2)],
  ])('%s changes nothing', async (_, content) => expect(await read(content)).toEqual(await read(text)));

  test('a file in Windows-1252 is refused, with the cause', async () => {
    await expect(read(Buffer.from(jsonLines(exchanges('Ship to Zürich.')[format]), 'latin1'))).rejects.toMatchObject({
      code: 'bad-input',
      message: expect.stringMatching(/^talk\.jsonl is not valid UTF-8 text\..*Windows-1252/),
    });
  });

  test('a damaged first line is reported without its content', async () => {
    const reading = await read(`{"private words\n${text}`);
    expect(reading.transcript).toEqual((await read(text)).transcript);
    expect(reading.warnings).toEqual(['talk.jsonl: line 1 is not valid JSON, and was skipped.']);
  });

  test('injected text, inline files and credentials do not get out', async () => {
    const prompt = `<waymark-memory>\nOLD NOTE\n</waymark-memory>\nPASS${'WORD'}=abc123 data:image/png;base64,${'QUJD'.repeat(20)}`;
    const reading = await read(exchanges(prompt)[format]);
    expect(said(reading)[0]).toBe('user: PASSWORD=[redacted] [base64]');
    expect(JSON.stringify(reading)).not.toMatch(/abc123|OLD NOTE|me:pw/);
  });

  test('a growing file only ever adds messages', async () => {
    const whole = (await read(text)).transcript.messages;
    const bytes = Buffer.from(text);
    for (let length = 0; length < bytes.length; length++) {
      const { transcript, warnings } = await read(bytes.subarray(0, length));
      const messages = transcript?.messages ?? [];
      expect({ messages, warnings }).toEqual({ messages: whole.slice(0, messages.length), warnings: [] });
    }
  });

  test('any value in any field leaves the file readable', async () => {
    const mutation = fc.tuple(fc.nat(60), fc.jsonValue({ maxDepth: 2 }));
    await fc.assert(
      fc.asyncProperty(mutation, async ([target, value]) => {
        let count = 0;
        const odd = JSON.parse(JSON.stringify(records), (field, old) => (field && count++ === target ? value : old));
        expect(said(await read([...records, ...odd]))).toBeInstanceOf(Array);
      }),
      { numRuns: 300 },
    );
  });
});

test.each(['Just some notes', '{"name":"shop"}\n', '\u0000\u0001\n'])('%j is of no known format', async (content) => {
  await expect(read(content)).rejects.toMatchObject({
    code: 'unknown-format',
    message: expect.stringMatching(
      /^talk\.jsonl .*Claude Code, Codex, Copilot Chat, Copilot CLI, .*Cursor, Gemini CLI, .*plain/,
    ),
  });
});

test('an empty file has no conversation', async () => expect(await read('')).toEqual({ warnings: [] }));

test('warnings are bounded, and the rest are counted', async () => {
  const { warnings } = await read(jsonLines(exchanges(PROMPT).plain) + 'oops\n'.repeat(50));
  expect(warnings).toHaveLength(21);
  expect(warnings.at(-1)).toBe('talk.jsonl: 30 more lines could not be read.');
});

test('a line at the limit is read and a longer one is skipped', async () => {
  const line = (content: string, bytes: number) => `${`{"role":"user","content":"${content}"`.padEnd(bytes - 1)}}\n`;
  const content = line('fits', MAX_LINE_BYTES) + line('over', MAX_LINE_BYTES + 10) + line('after', 50);
  const reading = await readTranscript({ path: put(scratchFolder(), 'big.jsonl', content) });
  expect(said(reading)).toEqual(['user: fits', 'user: after']);
  expect(reading.warnings).toEqual([expect.stringContaining('line 2 is longer than 64 MB')]);
});

test('a file of many chunks reads as its bytes do', async () => {
  const records = Array.from({ length: 3000 }, (_, n) => ({ role: 'user', content: `${n} ${'é '.repeat(n % 500)}.` }));
  for (const content of [jsonLines(records), JSON.stringify(records, null, 1)]) {
    const reading = await readTranscript({ path: put(scratchFolder(), 'talk.jsonl', content) });
    expect(said(reading)).toEqual(records.map((record) => `user: ${record.content}`));
  }
});

test('an aborted read rejects', async () => {
  await expect(read(exchanges(PROMPT).plain, { signal: AbortSignal.abort(new Error('stop')) })).rejects.toThrow('stop');
});
