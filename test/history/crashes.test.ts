import { expect, test } from 'vitest';
import { filesHolding } from '../support/files';
import { waymark } from '../support/waymark';

const TOKEN = ['ghp', 'A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6Q7r8'].join('_');
const said = (conversation) => ({ conversation, turn: 't', at: new Date().toISOString(), prompt: 'Tidy the build' });
const tool = (state) => ({ tool: 'edit_file', input: { path: 'Makefile' }, state });

test.each(['window', 'sidecar'])('when the %s dies, nothing is left pending', async (victim) => {
  const box = waymark();
  const window = await box.window();
  await window.call('projects/on');
  const replies = {
    silent: undefined,
    streaming: [{ text: `The key is ${TOKEN.slice(0, 25)}` }],
    running: [{ text: 'Editing.' }, tool('running')],
    asking: [tool('asking')],
    whole: [{ text: 'Done.' }],
  };
  for (const [id, reply] of Object.entries(replies)) {
    const turn = said(id);
    await window.call('chat/store', turn);
    if (reply) await window.call('chat/store', { ...turn, reply, growing: true });
    if (id === 'whole') await window.call('chat/store', { ...turn, reply });
  }
  const turnsIn = async ({ call }) => {
    const turns = {};
    for (const id of Object.keys(replies)) {
      const [{ messages, interrupted, files }] = (await call('history/show', { conversation: id })).conversation.turns;
      expect(files).toEqual([]);
      turns[id] = [
        ...messages.slice(1).map(({ text, call }) => call?.outcome ?? text),
        ...(interrupted ? ['cut'] : []),
      ];
    }
    return turns;
  };
  expect(await turnsIn(window)).toMatchObject({ streaming: ['The key is'], running: ['Editing.'], asking: [] });

  if (victim === 'window') window.close();
  else process.kill((await window.call('sidecar/status')).pid, 'SIGKILL');
  await window.closed;
  // A killed sidecar's socket can take one more connection, which a command gets past by itself.
  await box.data(['status']);
  const next = await box.window();
  await expect
    .poll(() => turnsIn(next))
    .toEqual({
      silent: ['cut'],
      streaming: ['The key is', 'cut'],
      running: ['Editing.', 'failed', 'cut'],
      asking: ['declined', 'cut'],
      whole: ['Done.'],
    });
  expect(filesHolding(box.home, TOKEN.slice(0, 12))).toEqual([]);

  // A window that outlived its sidecar finishes the turn after all.
  await next.call('chat/store', {
    ...said('running'),
    reply: [{ text: 'Editing.' }, { ...tool(undefined), ok: true }],
  });
  const { turns } = (await next.call('history/show', { conversation: 'running' })).conversation;
  expect(turns).toMatchObject([{ files: [{ path: 'Makefile', wrote: true }] }]);
  expect(turns[0].interrupted).toBeUndefined();
});
