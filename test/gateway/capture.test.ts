import { expect, test } from 'vitest';
import { claudeSession } from '../support/conversations';
import { notesReply } from '../support/scripted-model';
import { ASK, assistant, gatewayFixture, user } from './fixture';
import { piecesOf, WIRES } from './upstream';

const as = (id, headers = {}) => ({ headers: { 'x-waymark-conversation': id, ...headers } });

test('finished exchanges are filed, and nothing else is', async () => {
  const { ask, box, call, set, upstream, onDisk } = await gatewayFixture();
  await set('seat.primary', 'builtin');
  const listed = async () =>
    (await call('history/list')).conversations.map(({ source, id }) => `${source} ${id}`).sort();
  const bodies = async () => (await call('notes/list')).notes.map(({ body }) => body).join('\n');

  const lost = [user('We decided to use Cassandra for the audit log.')];
  for (const wire of WIRES) {
    const begun = piecesOf(wire, {}, true).slice(0, 2).join('');
    upstream.answer = (_, response) => void response.write(begun, () => response.destroy());
    expect((await ask(wire, lost, { stream: true })).answer).toMatchObject({ text: begun, whole: false });
    upstream.answer = (_, response) => response.end(begun);
    await ask(wire, lost, { stream: true });
    upstream.answer = (_, response) => response.writeHead(500).end(piecesOf(wire, {}, false)[0]);
    await ask(wire, lost);
  }
  upstream.answer = () => ({});
  for (const headers of [{ 'x-waymark-call': '1' }, { 'x-waymark-memory': 'off' }])
    await ask('chat', lost, { headers });

  const secret = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
  const history = [user(`We decided to use Meilisearch for product search. ${ASK.database} My token is ${secret}`)];
  const run = { id: 'c1', name: 'bash', input: { command: 'make index' } };
  upstream.answer = () => ({ text: 'Indexing.', call: run });
  await ask('messages', history, { stream: true, ...as('search') });
  history.push(
    assistant([
      { type: 'text', text: 'Indexing.' },
      { type: 'tool_use', ...run },
    ]),
    user([{ type: 'tool_result', tool_use_id: 'c1', content: 'Noisy output', is_error: true }]),
  );
  upstream.answer = () => ({ text: 'That failed.' });
  await ask('messages', history, as('search'));
  await expect.poll(bodies).toContain('Meilisearch');
  const { turns } = await call('history/context', { conversation: 'search' });
  expect(turns).toEqual([
    {
      agent: 'gateway',
      prompt: expect.not.stringMatching(/Postgres|ghp_/),
      reply: expect.stringMatching(/Indexing\.[^]*That failed\./),
    },
  ]);
  expect(onDisk()).toContain('{"name":"bash","command":"make index","ok":false}');

  // An agent's own transcript is the one source of its text. Without one, the gateway's copy is.
  const said = 'We decided to use Temporal for the refund workflow.';
  const session = claudeSession(box).turn(said);
  const tools = [{ name: 'bash' }];
  await box.data(['status']);
  for (const id of [session.id, 'remote'])
    await ask('messages', [user(id === 'remote' ? 'Hello' : said)], {
      tools,
      headers: { 'x-claude-code-session-id': id },
    });
  await expect.poll(listed).toEqual([`claude-code ${session.id}`, 'gateway remote', 'gateway search']);
  await expect.poll(bodies).toContain('Temporal');
  for (const words of ['Cassandra', secret, 'Noisy output'])
    expect(JSON.stringify([await bodies(), await call('history/search', { query: words })])).not.toContain(words);
  expect(onDisk()).not.toMatch(new RegExp(`${secret}|Noisy output`));
});

test("with no seat, the conversation's model distils, and a key is borrowed only after the opt-in", async () => {
  const { ask, call, set, upstream, window, onDisk } = await gatewayFixture();
  const walks = () => upstream.requests.filter(({ headers }) => headers['x-waymark-call']);
  upstream.answer = ({ headers }) => (headers['x-waymark-call'] ? { text: notesReply() } : {});
  const notices = window.events['walk/notice'];
  async function walked(id, headers, wire = 'chat') {
    const before = walks().length;
    await ask(wire, [user(`We chose ${id} for the search index.`)], { ...as(id, headers), key: '' });
    const notice = () => notices.find(({ conversation }) => conversation.id === id);
    await expect.poll(() => walks().length > before || notice() !== undefined).toBe(true);
    return notice()?.message ?? walks().at(-1);
  }

  expect(await walked('local', {})).toMatchObject({ path: '/v1/chat/completions', body: { model: 'mock' } });
  expect(await walked('keyed', { authorization: 'Bearer sk-first-key' })).toContain('gateway.borrowKey');
  await set('gateway.borrowKey', true);
  expect(await walked('lent', { 'x-api-key': 'sk-lent-key' }, 'messages')).toMatchObject({
    path: '/v1/messages',
    headers: { 'x-api-key': 'sk-lent-key' },
  });
  for (const [id, headers] of Object.entries({
    claude: { authorization: 'Bearer sk-ant-oat01-abc' },
    chatgpt: { authorization: 'Bearer eyJhbGc.eyJzdWI.c2ln' },
    account: { authorization: 'Bearer opaque', 'chatgpt-account-id': 'a' },
    beta: { authorization: 'Bearer opaque', 'anthropic-beta': 'oauth-2025-04-20' },
  }))
    expect(await walked(id, headers)).toContain('never uses it');
  expect(walks()).toHaveLength(2);
  await expect.poll(async () => (await window.request('spend/usage', {})).total.calls).toBe(2);
  expect(onDisk()).not.toMatch(/sk-lent-key|sk-first-key|sk-ant-oat/);

  await set('gateway.borrowKey', false);
  await expect(call('walk/sleep', { conversation: 'lent' })).rejects.toThrow('gateway.borrowKey');
  await window.request('models/add', { name: 'own', baseUrl: upstream.url, model: 'mock', key: 'sk-own-key' });
  await call('walk/sleep', { conversation: 'keyed' });
  expect(walks().at(-1).headers.authorization).toBe('Bearer sk-own-key');
});
