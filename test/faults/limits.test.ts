import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { dial } from '../../sidecar/connect/connection';
import { LIMITS, MB } from '../../sidecar/protocol/limits';
import { withModel } from '../support/distilling';
import { hanging } from '../runs/backlog';
import { waymark } from '../support/waymark';

const nested = (levels) => JSON.parse('{"a":'.repeat(levels) + '1' + '}'.repeat(levels));

test('input that is too large or too deep is refused with the cause, and the sidecar keeps serving', async () => {
  const box = waymark();
  const { call } = await box.window();
  const { pid } = await call('sidecar/status');

  const socket = await dial(box.home);
  socket.write(`Content-Length: ${LIMITS.messageMb * MB + 1}\r\n\r\n{`);
  expect(await text(socket)).toMatch(/"id":null.*192 MB at most/);
  expect(await box.error(['import', '-'], { input: Buffer.alloc(LIMITS.pipedMb * MB + 1, ' ') })).toMatchObject({
    code: 'bad-input',
    message: expect.stringContaining('over 128 MB. Save it to a file'),
  });
  await expect(call('notes/list', { extra: nested(LIMITS.nesting) })).rejects.toThrow('nests over 200 levels');
  await expect(call('notes/list', { extra: nested(LIMITS.nesting - 1) })).resolves.toMatchObject({ notes: [] });
  await expect(call('notes/remember', { name: 'n', body: 'x'.repeat(32_001) })).rejects.toThrow(/32,?000/);
  await expect(call('notes/remember', { name: 'n'.repeat(121), body: 'x' })).rejects.toThrow('120');

  const deep = `{"name":"a","body":${'['.repeat(100_000)}${']'.repeat(100_000)}}`;
  expect(await box.error(['import', '-'], { input: deep })).toMatchObject({ code: 'bad-input' });
  const prompt = `{"hook_event_name":"UserPromptSubmit","extra":${deep}}`;
  expect(await box.run(['hook', 'claude-code'], { input: prompt })).toEqual({ code: 0, stdout: '', stderr: '' });
  expect(await call('sidecar/status')).toMatchObject({ pid, notes: 0 });
});

test('a client with too many calls unanswered is told so, and others are served', async () => {
  const { box, call, model } = await withModel({ steps: [hanging] });
  const path = box.write('talk.jsonl', '{"role":"user","content":"Use tabs."}\n{"role":"assistant","content":"OK"}\n');
  for (let sent = 0; sent < LIMITS.callsAtOnce; sent++) call('walk/extract', { input: { path } }).catch(() => {});
  await expect(call('notes/list')).rejects.toThrow('1000 calls unanswered');
  expect(await box.names()).toEqual([]);
  model.release();
});
