import { readFileSync, renameSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createMessageConnection, SocketMessageReader, SocketMessageWriter } from 'vscode-jsonrpc/node';
import { dial } from '../../sidecar/connect/connection';
import { claudeSession } from '../support/conversations';
import { dictated, withModel } from '../support/distilling';
import { isRunning } from '../support/processes';
import { scriptedModel } from '../support/scripted-model';

const WAIT = JSON.stringify({ wait: true });

async function live(options = {}) {
  const setup = await withModel(options);
  const { box, call, model } = setup;
  const status = () => call('sidecar/status');
  return {
    ...setup,
    status,
    session: claudeSession(box),
    wake: (session, more = {}) => call('walk/wake', { input: { path: session.path }, ...more }),
    set: (name, value) => call('config/set', { name, value }),
    names: async () => Object.keys(await setup.bodies()),
    /** Waits until this many calls have been made and answered. */
    async calls(count) {
      await expect.poll(() => model.requests.length).toBe(count);
      await expect.poll(async () => (await status()).walking).toBe(false);
    },
  };
}

describe('pace', () => {
  test('a reply wakes the walker, which holds nobody up and walks one stretch at a time', async () => {
    const { session, wake, model, status, names, window, calls } = await live({
      steps: [(request) => ({ text: dictated(request), hang: true }), dictated],
    });
    await wake(session.turn('one := First.'));
    await expect.poll(model.hanging).toBe(1);
    await wake(session.turn('two := Second.'));
    await wake(session.turn('three := Third.'));
    expect(await status()).toMatchObject({ walking: true, waitingTurns: 3 });
    expect(model.requests).toHaveLength(1);

    model.release();
    await calls(2);
    expect(await names()).toEqual(['one', 'three', 'two']);
    expect(window.events['walk/landed'].map((chip) => chip.footprint.created)).toEqual([['one'], ['two', 'three']]);
  });

  test('turns between walks are batched, and the end takes the rest', async () => {
    const { session, wake, model, set, calls } = await live();
    await set('walk.every', 3);
    for (const turn of [1, 2, 3]) await wake(session.turn(`Turn ${turn}.`));
    await calls(1);
    await wake(session.turn('Turn 4.'));
    await wake(session, { event: 'end' });
    await calls(2);
    expect(model.requests.map((request) => request.newTurns.match(/Turn \d/g))).toEqual([
      ['Turn 1', 'Turn 2', 'Turn 3'],
      ['Turn 4'],
    ]);
  });

  test('a turn whose reply is still coming is left for the next walk', async () => {
    const { session, wake, model, calls } = await live();
    await wake(session.turn('Turn 1.').prompt('Turn 2.').tool('Read', { file_path: '/a' }));
    await calls(1);
    expect(model.requests[0].user).not.toContain('Turn 2');
  });
});

describe('not yet', () => {
  /** A model that waits whenever it may, and one turn that it has waited on. */
  async function waiting() {
    const setup = await live({ steps: [WAIT] });
    await setup.wake(setup.session.turn('open := The question is open.'));
    await setup.calls(1);
    const permission = setup.model.requests[0].user.trim().split('\n').at(-1);
    setup.model.script((request) => (request.user.includes(permission) ? WAIT : dictated(request)));
    expect(await setup.status()).toMatchObject({ notes: 0, waitingTurns: 1, attention: [] });
    return setup;
  }

  test('the turns come back with each new one, until more than twelve have piled up', async () => {
    const { session, wake, model, names, calls } = await waiting();
    await wake(session);
    for (let turn = 2; turn <= 13; turn++) {
      expect(await names()).toEqual([]);
      await wake(session.turn(`Turn ${turn}.`));
      await calls(turn);
    }
    expect(await names()).toEqual(['open']);
    expect(model.requests.every((request) => request.newTurns.includes('The question is open'))).toBe(true);
  });

  const FORCING = {
    'the conversation ends': ({ wake, session }) => wake(session, { event: 'end' }),
    'a compaction is announced': ({ wake, session }) => wake(session, { event: 'compact' }),
    'the transcript shows a compaction': ({ wake, session }) => wake(session.compact()),
    'the person asks for sleep': ({ box }) => box.data(['sleep']),
    'it has gone quiet': ({ set, wake, session }) => set('walk.quietSeconds', 1).then(() => wake(session)),
  };

  test.each(Object.entries(FORCING))('waiting is withdrawn when %s', async (_, force) => {
    const setup = await waiting();
    await force(setup);
    await expect.poll(setup.names).toEqual(['open']);
  });
});

describe('what a live walk may take', () => {
  test('turns from before memory was last turned on are not even background', async () => {
    let session;
    const { box, wake, model, calls, status } = await live({
      before: (box) => (session = claudeSession(box).turn('Said before.')),
    });
    await box.data(['off']);
    session.turn('Said while off.');
    await expect(wake(session)).rejects.toMatchObject({ code: 'memory-off' });
    await box.data(['on']);
    await wake(session.turn('Said after.'));
    await calls(1);
    expect(model.requests[0].user.match(/Said \w+/g)).toEqual(['Said after']);
    expect(await status()).toMatchObject({ owed: 1, waitingTurns: 0 });

    await box.data(['ingest']);
    expect(model.requests[1].newTurns.match(/Said \w+/g)).toEqual(['Said before', 'Said while']);
  });

  test('a private conversation reaches no model by any way, nor through its fork', async () => {
    const { box, session, wake, model, calls } = await live();
    await box.data(['history', 'private', session.turn('A confidence.').id.slice(0, 8)]);
    await wake(session.turn('Another confidence.'), { event: 'end' });
    for (const command of [['sleep'], ['extract', '--input', session.path]])
      expect(await box.error(command)).toMatchObject({ code: 'private-conversation' });
    for (const more of [[], ['--redo'], [session.path]])
      expect(await box.data(['ingest', ...more])).toMatchObject({ calls: 0, owed: 0 });

    const fork = claudeSession(box);
    box.write(fork.path, readFileSync(session.path, 'utf8').replaceAll(session.id, fork.id));
    await wake(fork.turn('Said openly.'));
    await calls(1);
    expect(model.requests[0].user).not.toContain('confidence');
  });

  test('turning memory off drops the call in progress', async () => {
    const { box, session, wake, model, status } = await live({ steps: [{ hang: true }] });
    await wake(session.turn('A turn.'));
    await expect.poll(model.hanging).toBe(1);
    await box.data(['off']);
    await expect.poll(() => model.requests[0].abandoned).toBe(true);
    expect(await status()).toMatchObject({ owed: 1, attention: [] });
  });
});

describe('tailing', () => {
  test('new turns are walked with no hook, and the backlog is not', async () => {
    const { call, session, model, names, status } = await live({
      before: (box) => claudeSession(box).turn('backlog := Old.'),
    });
    await call('projects/attach', { catchUp: true });
    session.turn('fresh := New.');
    await expect.poll(names).toEqual(['fresh']);
    expect([model.requests.length, (await status()).owed]).toEqual([1, 1]);
  });

  test('it survives a file that is rewritten, moved and deleted', async () => {
    const { box, call, session, model, names } = await live();
    await call('projects/attach');
    session.turn('a := First.').turn('b := Second.');
    await expect.poll(names).toEqual(['a', 'b']);

    box.write(session.path, readFileSync(session.path, 'utf8').split('\n').slice(2).join('\n'));
    session.turn('c := Third.');
    await expect.poll(names).toEqual(['a', 'b', 'c']);

    const moved = box.write(session.path.replace(/projects\/[^/]+/, 'projects/moved'), '');
    renameSync(session.turn('d := Fourth.').path, moved);
    await expect.poll(names).toEqual(['a', 'b', 'c', 'd']);

    rmSync(moved);
    claudeSession(box).turn('e := Fifth.');
    await expect.poll(names).toEqual(['a', 'b', 'c', 'd', 'e']);
    expect(model.requests.flatMap((request) => request.newTurns.match(/\w(?= :=)/g))).toEqual([...'abcde']);
  });

  test('waymark watch tails from a terminal, and takes the turns that were missed', async () => {
    const { box, session } = await live();
    session.turn('missed := Said with nobody attached.');
    const watch = box.start(['watch']);
    await expect.poll(watch.stderr).toContain('+ missed');
    watch.child.kill('SIGINT');
    expect((await watch.done).code).toBe(0);
  });

  test('the sidecar stays for a pending walk after its last client has gone', async () => {
    const { box, session, wake, set, window, status, model } = await live();
    const { pid } = await status();
    for (const [name, value] of Object.entries({ 'walk.every': 5, 'walk.quietSeconds': 3, 'sidecar.idleSeconds': 1 }))
      await set(name, value);
    await wake(session.turn('late := Walked in the quiet.'));
    window.close();
    await expect.poll(() => isRunning(pid)).toBe(false);
    expect([model.requests.length, await box.names()]).toEqual([1, ['late']]);
  });
});

describe('seats', () => {
  test('an empty Primary falls to the Secondary, and then to the model that answers', async () => {
    const { session, wake, window, model, names } = await live();
    const seat = (which, name) => window.request('models/seat', { seat: which, name });
    const answering = await scriptedModel(dictated);
    await window.request('models/add', { name: 'answering', baseUrl: answering.url, model: 'other' });
    await seat('primary', 'none');
    await seat('secondary', 'scripted');
    await wake(session.turn('a := First.'), { model: 'answering' });
    await expect.poll(names).toEqual(['a']);
    await seat('secondary', 'none');
    await wake(session.turn('b := Second.'));
    await expect.poll(names).toEqual(['a', 'b']);
    expect([model.requests.length, answering.requests.length]).toEqual([1, 1]);
  });

  test('a broken Primary is a notice, once, and never a reason to use the Secondary', async () => {
    const { session, wake, window, model, names, calls, status } = await live({ steps: [{ status: 401 }] });
    const secondary = await scriptedModel(dictated);
    await window.request('models/add', { name: 'second', baseUrl: secondary.url, model: 'other' });
    await window.request('models/seat', { seat: 'secondary', name: 'second' });
    for (const [index, text] of ['a := First.', 'b := Second.'].entries()) {
      await wake(session.turn(text));
      await calls(index + 1);
    }
    expect(window.events['walk/notice']).toMatchObject([{ code: 'model-login', conversation: { id: session.id } }]);
    expect(await status()).toMatchObject({ waitingTurns: 2, attention: [{ code: 'model-login' }] });

    model.script(dictated);
    await wake(session.turn('c := Third.'));
    await expect.poll(names).toEqual(['a', 'b', 'c']);
    expect([secondary.requests, (await status()).attention]).toEqual([[], []]);
  });

  test('with no seat, the notice offers the built-in extractor, and seating it walks what waited', async () => {
    const { session, call, window, names } = await live();
    await window.request('models/seat', { seat: 'primary', name: 'none' });
    await call('projects/attach', { catchUp: true });
    session.turn('We decided to use Postgres 16 for the database.');
    await expect
      .poll(() => window.events['walk/notice'])
      .toMatchObject([
        { code: 'no-seat', message: expect.stringContaining('Claude Code'), fix: { action: 'choose-distiller' } },
      ]);
    await window.request('models/seat', { seat: 'primary', name: 'builtin' });
    await expect.poll(names).toHaveLength(1);
  });

  test("turns wait for an editor's model until a window offers it", async () => {
    const { box, session, wake, window, status, names } = await live();
    await window.request('models/seat', { seat: 'primary', name: 'editor:small' });
    await wake(session.turn('a := First.'));
    await expect.poll(status).toMatchObject({ waitingTurns: 1, attention: [{ code: 'no-window' }] });

    const socket = await dial(box.home);
    const editor = createMessageConnection(new SocketMessageReader(socket), new SocketMessageWriter(socket));
    editor.onRequest('editor/complete', ({ user }) => dictated({ newTurns: user }));
    editor.listen();
    await editor.sendRequest('editor/models', { models: [{ id: 'small', name: 'Small', contextTokens: 32_000 }] });
    await editor.sendRequest('projects/attach', { target: { cwd: box.project }, catchUp: true });
    await expect.poll(names).toEqual(['a']);
    socket.destroy();
    expect((await window.request('spend/usage', {})).total).toMatchObject({ calls: 1, usd: null, estimated: true });
  });
});

test('at the daily cap turns stay owed and recall goes on, across a restart too', async () => {
  const { box, session, wake, set, model, calls } = await live({ model: {} });
  await set('cap.requests', 1);
  await wake(session.turn('deploys := Deploys happen on Tuesdays.'));
  await calls(1);
  await box.stop();

  await box.data(['wake', '--input', session.turn('b := Second.').path]);
  await expect
    .poll(() => box.data(['status']))
    .toMatchObject({ waitingTurns: 1, attention: [{ code: 'cap-reached' }] });
  expect(model.requests).toHaveLength(1);
  expect((await box.data(['inject', '--query', 'When do deploys happen?'])).block).toContain('Tuesdays');
  expect(await box.data(['sleep'])).toMatchObject({ created: 1, usd: null });
});
