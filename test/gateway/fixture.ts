import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { waymark } from '../support/waymark';
import { send } from './client';
import { mockUpstream, PATHS } from './upstream';

export const NOTES = {
  'orders-database': 'The orders database is Postgres 16.',
  'invoice-queue': 'The invoice queue runs on RabbitMQ.',
  'thumbnail-cache': 'The thumbnail cache lives in Redis.',
};
export const ASK = {
  database: 'Which database do we use for orders?',
  queue: 'What runs the invoice queue?',
  cache: 'Where does the thumbnail cache live?',
};

export const user = (content) => ({ role: 'user', content });
export const assistant = (content = 'Understood.') => ({ role: 'assistant', content });
export const count = (text, part) => text.split(part).length - 1;

/** A project with memory on and three notes, a mock upstream, and a gateway between that a window has started. */
export async function gatewayFixture() {
  const box = waymark();
  const upstream = await mockUpstream();
  onTestFinished(upstream.close);
  const fixture = {
    box,
    upstream,
    window: await box.window(),
    url: '',
    call: (method, params = {}) => fixture.window.call(method, params),
    set: (name, value) => fixture.call('config/set', { name, value }),
    async start(params = {}) {
      return (await fixture.call('gateway/start', { upstream: upstream.url, ...params })).url;
    },
    /** Ends the sidecar, and starts the gateway in a new one. */
    async restart() {
      await box.stop();
      fixture.window = await box.window();
      return fixture.start();
    },
    /** Sends a history, and returns what the upstream received. */
    async ask(wire, history, { headers = {}, key = 'sk-client', url = fixture.url, ...fields } = {}) {
      const body = { model: 'mock', [wire === 'responses' ? 'input' : 'messages']: history, ...fields };
      const answer = await send(url + PATHS[wire], body, {
        headers: { ...(key && { authorization: `Bearer ${key}` }), ...headers },
      });
      return { ...upstream.last(), answer, original: JSON.stringify(body) };
    },
    usage: () => fixture.window.request('gateway/usage', {}),
    /** The contents of every file in the Waymark home. */
    onDisk: () =>
      readdirSync(box.home, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'))
        .join('\n'),
  };
  await fixture.call('projects/on');
  await fixture.set('recall.deadlineMs', 30_000);
  for (const [name, body] of Object.entries(NOTES)) await fixture.call('notes/remember', { name, body });
  fixture.url = await fixture.start();
  return fixture;
}
