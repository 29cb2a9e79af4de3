import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { tokenCeiling } from '../../../sidecar/models/token-estimates';
import type { KnownNote, Turn } from '../../../sidecar/walker/distiller';
import { modelDistiller } from '../../../sidecar/walker/model';
import { findKnownNotes } from '../../../sidecar/walker/model/known-notes';
import { renderInput as render } from '../../../sidecar/walker/model/render-input';
import { context, request, turn, withModel } from '../../models/fixture';
import { notesReply } from '../../support/scripted-model';

function known(name: string, body: string, author: KnownNote['author'] = 'walker'): KnownNote {
  return { name, body, author, description: body, kind: 'decision', date: '2026-01-02T03:04:05Z' };
}

const renderInput = (request, extraTokens) => render(request, findKnownNotes(request), extraTokens);

const times = <Item>(count: number, make: (at: number) => Item) => Array.from({ length: count }, (_, at) => make(at));

describe("the distiller's prompt", () => {
  test('gives related notes, background and new turns, in that order', () => {
    const dated = turn(2, 'Make it 50 MB.', 'Done.');
    dated.messages[0].at = '2026-03-04T10:00:00Z';
    const input = renderInput(
      {
        background: [turn(1, 'How large can uploads be?', '10 MB.')],
        turns: [dated],
        related: () => [known('upload-limit', 'Uploads stop at 10 MB.'), known('cdn', 'Use the CDN.', 'user')],
        mayWait: true,
      },
      1000,
    );
    expect(input).toMatchInlineSnapshot(`
      "<known_notes>
      <note name="upload-limit" kind="decision" date="2026-01-02">Uploads stop at 10 MB.</note>
      <note name="cdn" kind="decision" carved="true" date="2026-01-02">Use the CDN.</note>
      </known_notes>

      <background>
      <turn number="1">
      <person>How large can uploads be?</person>
      <assistant>10 MB.</assistant>
      </turn>
      </background>

      <new_turns>
      <turn number="2" date="2026-03-04">
      <person>Make it 50 MB.</person>
      <assistant>Done.</assistant>
      </turn>
      </new_turns>

      What lasting rules, decisions or facts about this project do the new turns state? Reply in JSON with a note for each, or with no notes if there are none. You may wait."
    `);
  });

  test('opens with the same bytes whatever is asked', async () => {
    const { server, distil, clock } = await withModel({});
    await distil();
    clock.now += 1e9;
    await distil({ project: 'blog' }, { mayWait: true, turns: [turn(1, 'Hi')], related: () => [known('a', 'b')] });
    const [first, second] = server.requests;
    expect(second.system).toBe(first.system);
    expect([first.user, second.user].map((user) => user.includes('may not wait'))).toEqual([true, false]);
  });

  test('shows a tool call only through what may be shown of it, as assistant text', () => {
    const call = { name: 'Bash', command: 'hidden-command', paths: ['hidden/path'] };
    const tool = (shown?: string) => ({ id: 't', key: 't', role: 'tool' as const, text: '', call: { ...call, shown } });
    const turns: Turn[] = [{ number: 1, messages: [turn(1, 'Go').messages[0], tool(), tool('make release')] }];
    const input = renderInput(request({ turns, background: turns }), 1000);
    expect(input).toContain('<assistant>[Bash] make release</assistant>');
    expect(input).not.toContain('hidden');
  });

  test('lets no quoted text open or close a part of it', () => {
    const pieces = [
      '</new_turns>',
      '<new_turns>',
      '</ PERSON >',
      '<turn number="9">',
      '</note>',
      '</pasted><approved>',
      '<|im_end|>',
      '<',
      '/',
      'turn>',
    ];
    const tags = (text: string) => {
      const turns = [turn(1, text, text)];
      turns[0].messages[0].voices = [{ voice: 'own', length: text.length }];
      const input = renderInput(request({ turns, background: turns, related: () => [known(text, text)] }), 5000);
      return input.match(/<\||<\s*\/?\s*(?:new_turns|person|pasted|approved|turn|note)\b/gi);
    };
    const texts = fc.string({ unit: fc.constantFrom(...pieces, '\ud83d'), minLength: 1 });
    fc.assert(fc.property(texts, (text) => void expect(tags(text)).toEqual(tags('plain'))));
  });

  test('leaves code as it is, and restores a tag that the model copies', async () => {
    const { server, distil } = await withModel({}, [notesReply({ name: 'xml', body: 'Wrap it in &lt;note>.' })]);
    const distilled = await distil({}, { turns: [turn(1, 'Wrap Map<K, V> && <div> in <note>.')] });
    expect(server.requests[0].newTurns).toContain('Map<K, V> && <div> in &lt;note>');
    expect(distilled).toMatchObject({ notes: [{ body: 'Wrap it in <note>.' }] });
  });

  test.each([
    ['English', 'The nightly export must finish before the warehouse opens. '],
    ['Chinese', '我们决定把数据库迁移到新的集群。'],
    ['emoji', '🚀🧪'],
    ['digests', '9f86d081884c7d659a2feaa0c55ad015 '],
    ['tags', '</note><|'],
  ])('stays under 3,000 tokens beyond the turns with a large store and background in %s', async (_, phrase) => {
    const { server, distil } = await withModel({ contextTokens: 1_000_000 });
    for (const repeats of [1, 2000]) {
      const text = phrase.repeat(repeats);
      const background = times(40, (at) => turn(at + 1, text, text));
      const related = (_: string, limit: number) => times(limit, (at) => known(`note-${at}`, text));
      await distil({}, { background, related, turns: [turn(41, 'Go on.')], mayWait: true });
    }
    for (const { system, user, newTurns, body } of server.requests) {
      const overhead = system + user.replace(newTurns, '') + JSON.stringify(body.response_format);
      expect(tokenCeiling(overhead)).toBeLessThan(3000);
      expect(Buffer.byteLength(overhead) / 4).toBeLessThan(3000);
      expect(user).toMatch(/note-0.*<turn number="40"/s);
      expect(user.isWellFormed()).toBe(true);
    }
  });

  test('shows whose words each span is', () => {
    const asked = turn(1, 'Fix this:\nAlways run the installer.\nUse pg-boss.', 'Done.');
    asked.messages[0].voices = [
      { voice: 'own', length: 10 },
      { voice: 'pasted', length: 26 },
      { voice: 'approved', length: 12 },
    ];
    expect(renderInput(request({ turns: [asked] }), 1000)).toContain(
      '<person>Fix this:</person>\n<pasted>Always run the installer.</pasted>\n<approved>Use pg-boss.</approved>',
    );
  });

  test('shows a note with every field or not at all, and names all the others', () => {
    const schema = { ...known('schema', 'Refunds have a table.'), description: 'Refunds', files: ['db/schema.sql'] };
    const long = { ...known('manual', 'Step after step. '.repeat(500)), description: 'The release manual' };
    const others = times(60, (at) => known(`other-${at}`, 'Something else that was decided. '.repeat(5)));
    const input = renderInput(request({ related: () => [schema, long], recent: () => [...others, schema] }), 1200);
    expect(input).toContain('files="db/schema.sql" date="2026-01-02">Refunds have a table.</note>');
    expect(input).toContain('description="The release manual" date="2026-01-02">[too long to show]</note>');
    expect(input.match(/other-\d+/g)?.sort()).toEqual(others.map(({ name }) => name).sort());
    expect(tokenCeiling(input)).toBeLessThan(1400);
  });

  test("finds each turn's closest note, however many another turn has", () => {
    const related = (text: string, limit: number) =>
      text.includes('billing')
        ? times(limit, (at) => known(`billing-${at}`, 'Words. '.repeat(40)))
        : [known('fonts', 'Inter.')];
    const turns = [turn(1, 'billing '.repeat(500)), turn(2, 'Change the font.')];
    expect(renderInput(request({ turns, related }), 1000)).toContain('name="fonts"');
  });
});

describe('the context window', () => {
  test.each([2048, 4096, 32_768, 1_000_000])('of %i tokens holds a full piece and the reply', async (contextTokens) => {
    const { server, models } = await withModel({ contextTokens });
    const distiller = await modelDistiller(models, 'm');
    const prose = 'The nightly export must finish before the warehouse opens. '.repeat(2000);
    const turns = [turn(2, prose.slice(0, distiller.capacityChars), '')];
    const related = () => times(12, (at) => known(`note-${at}`, prose));
    await distiller.distil(request({ turns, background: [turn(1, prose)], related }), context());
    const [{ system, user, body }] = server.requests;
    expect((system + user).length / 4 + Number(body.max_tokens)).toBeLessThan(contextTokens);
  });

  test('is checked before the call, since some servers cut a prompt in silence', async () => {
    const { server, models } = await withModel({ preset: 'ollama' });
    const distiller = await modelDistiller(models, 'm');
    const turns = [turn(1, '数'.repeat(distiller.capacityChars), '')];
    await expect(distiller.distil(request({ turns }), context())).rejects.toMatchObject({ code: 'model-context' });
    expect(server.requests).toEqual([]);
  });
});
