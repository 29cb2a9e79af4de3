import { describe, expect, test, vi } from 'vitest';
import type { EditorModel } from '../../../sidecar/models/callers';
import { WaymarkError } from '../../../sidecar/protocol/errors';
import { editorDistiller } from '../../../sidecar/walker/model';
import { INSTRUCTIONS } from '../../../sidecar/walker/model/system-prompt';
import { context, NOTE, openModels, request } from '../../models/fixture';
import { notesReply } from '../../support/scripted-model';

async function inEditor(complete: EditorModel['complete']) {
  const opened = await openModels();
  const distiller = editorDistiller(opened.models, { name: 'editor:small', contextTokens: 16_000, complete });
  return { ...opened, distil: (who = {}) => distiller.distil(request(), context({ purpose: 'live', ...who })) };
}

describe("an editor's model", () => {
  test('gets the same prompt, is billed in estimated tokens, and is held to the cap', async () => {
    const complete = vi.fn<EditorModel['complete']>().mockResolvedValue(notesReply(NOTE));
    const { distil, settings, total } = await inEditor(complete);
    settings.set('cap.requests', 1);
    expect(await distil()).toMatchObject({ notes: [NOTE] });
    await expect(distil()).rejects.toMatchObject({ code: 'cap-reached' });
    expect(complete.mock.calls.map(([prompt]) => prompt)).toEqual([
      { system: INSTRUCTIONS, user: expect.stringContaining('RabbitMQ') },
    ]);
    expect(total()).toMatchObject({ calls: 1, usd: null, estimated: true });
    expect(total().tokens.output).toBeGreaterThan(0);
  });

  test('is abandoned at the signal although the window never answers, and late text is ignored', async () => {
    const cancel = new AbortController();
    let say: (piece: string) => void = () => {};
    const { distil, models } = await inEditor((_, { onText }) => {
      say = onText;
      say('one two three');
      cancel.abort();
      return new Promise(() => {});
    });
    await expect(distil({ signal: cancel.signal, run: 'r' })).rejects.toMatchObject({ code: 'cancelled' });
    say(' four five six');
    expect(models.billOfRun('r').tokens.output).toBe(3);
  });

  test("passes on the window's refusal, which costs no tokens", async () => {
    const { distil, total } = await inEditor(() => Promise.reject(new WaymarkError('model-login', 'Sign in.')));
    await expect(distil()).rejects.toThrow('Sign in.');
    expect(total()).toMatchObject({ calls: 1, tokens: { input: 0 } });
  });
});
