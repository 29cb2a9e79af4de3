import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { wrapSocket } from '../../sidecar/connect/connection';
import { scratchFolder } from '../support/scratch';

test('a hang-up in mid-message fails the call, and leaves no timer to keep the process alive', async () => {
  const home = scratchFolder();
  const path = join(home, 'socket');
  const server = createServer((socket) => socket.once('data', () => socket.end('Content-Length: 50\r\n\r\n{')));
  await once(server.listen(path), 'listening');
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => {
    vi.useRealTimers();
    server.close();
  });

  const connection = wrapSocket(connect(path), home);
  await expect(connection.request('projects/list', {})).rejects.toMatchObject({ code: 'sidecar-unavailable' });
  expect(vi.getTimerCount()).toBe(0);
});
