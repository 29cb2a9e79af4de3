import { describe, expect, test } from 'vitest';
import { NOTE, PROTOCOLS, turn, withModel } from '../../models/fixture';
import { notesReply } from '../../support/scripted-model';

const json = notesReply(NOTE);
const fence = (text) => '```json\n' + text + '\n```';
const answering = async (text, what = {}) => (await withModel({}, [text])).distil({}, what);

describe('a reply', () => {
  test.each([
    ['in a fence', fence(json)],
    ['among prose with braces', `Here {you} go:\n${fence(json)}\nOtherwise I would say {"notes":[]}.`],
    ['after reasoning that drafts a longer one', `<think>${notesReply(NOTE, NOTE)} or {"n</think>\n${json}`],
    ['after reasoning that the template opened', `Perhaps {"notes": …\n</think>${json}`],
    ['with null for what is optional', JSON.stringify({ notes: [{ ...NOTE, kind: null }], retire: null, wait: null })],
  ])('is read %s', async (_, text) => {
    expect(await answering(text)).toEqual({ kind: 'notes', notes: [NOTE], retire: [] });
  });

  test('keeps every field, and text that looks like a tag, a fence or a brace', async () => {
    const body = 'Strip "</think>" and ``` before } is parsed.';
    const note = { ...NOTE, body, description: 'd', kind: 'decision', turns: [1], files: ['a.ts'], conflicts: true };
    const reply = { notes: [note], retire: ['old'] };
    expect(await answering(JSON.stringify(reply))).toEqual({ kind: 'notes', ...reply });
  });

  test('is forgiven a raw line break, an unknown kind and turns that do not exist', async () => {
    const text =
      '{"notes":[{"name":"a","body":"one\ntwo","kind":"rule","turns":[9]},{"name":"b","body":"c","turns":["1"]}]}';
    expect(await answering(text, { background: [turn(1, 'Before')], turns: [turn(2, 'Now')] })).toEqual({
      kind: 'notes',
      notes: [
        { name: 'a', body: 'one\ntwo' },
        { name: 'b', body: 'c', turns: [1] },
      ],
      retire: [],
    });
  });

  test('loses the notes that it only copied from the prompt, but not one that the turns said again', async () => {
    const known = [NOTE, { name: 'node', body: 'The project runs on Node 22.' }];
    const related = () => known.map((note) => ({ ...note, description: '', kind: 'fact', author: 'walker', date: '' }));
    expect(await answering(notesReply(...known), { related })).toMatchObject({ notes: [NOTE] });
  });

  test('has a sentence that stands for a name cut down, and a repeated note given once', async () => {
    const wordy = { ...NOTE, name: 'The job queue is now on RabbitMQ 3.13, because the old broker lost messages.' };
    const notes = [{ ...NOTE, name: 'job-queue-rabbitmq-3.13-old-broker' }];
    expect(await answering(notesReply(wordy, wordy))).toMatchObject({ notes });
  });

  test('has a note that is named after its kind named after its subject', async () => {
    const distilled = await answering(notesReply({ ...NOTE, name: 'Decision', kind: 'decision' }));
    expect(distilled).toMatchObject({ notes: [{ name: expect.stringContaining('rabbitmq') }] });
  });

  test.each(PROTOCOLS)('that loops on one note over %s is ended there, and billed', async (protocol) => {
    const other = { name: 'node', body: 'Node 22.' };
    const text = notesReply(other, NOTE, NOTE, NOTE, NOTE).slice(0, -9);
    const { server, distil, total } = await withModel({ protocol }, [{ text, hang: 'midway' }]);
    expect(await distil()).toMatchObject({ notes: [other, NOTE] });
    await expect.poll(() => server.requests.map(({ abandoned }) => abandoned)).toEqual([true]);
    expect(total().tokens.output).toBeGreaterThan(50);
  });

  test('may keep nothing, or only retire', async () => {
    expect(await answering('{"notes":[]}')).toEqual({ kind: 'notes', notes: [], retire: [] });
    expect(await answering('{"retire":["old"]}')).toEqual({ kind: 'notes', notes: [], retire: ['old'] });
  });

  test.each(['{"wait":true}', '{"notes":[],"retire":[],"wait":true}'])('%s waits only when allowed', async (text) => {
    expect(await answering(text, { mayWait: true })).toEqual({ kind: 'wait' });
    await expect(answering(text)).rejects.toMatchObject({ code: 'bad-model-output' });
  });

  test.each([
    '',
    'Please log in to continue.',
    '{}',
    '[]',
    '{"error":"quota"}',
    '{"wait":false}',
    '{"notes":"none"}',
    '{"notes":[{"name":"no-body"}]}',
    '{"notes":[{"name":"a","body":" "}]}',
    '{"notes":[{"name":"…","body":"…"}]}',
    json.slice(0, -2),
    `Not {"notes":[]} but ${json.slice(0, 30)}`,
    '<think>I could say {"notes":[]}',
    { text: 'I could say {"notes":[]}, but then', cutOff: true },
  ])('%j is a failure after one more try, and never "nothing to keep"', async (step) => {
    const { server, distil } = await withModel({}, [step]);
    await expect(distil()).rejects.toMatchObject({ code: 'bad-model-output' });
    expect(server.requests).toHaveLength(2);
  });

  test.each(PROTOCOLS)(
    'that %s cut off is asked for again, with more room and the same instructions',
    async (protocol) => {
      const { server, distil } = await withModel({ protocol }, [{ text: json.slice(0, 30), cutOff: true }, json]);
      expect(await distil()).toMatchObject({ notes: [NOTE] });
      const [first, second] = server.requests;
      expect(second.body.max_tokens).toBeGreaterThan(Number(first.body.max_tokens));
      expect(second.user).toContain('cut off');
      expect(second.system).toBe(first.system);
    },
  );
});
