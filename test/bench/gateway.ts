import { wrapSocket, dial } from '../../sidecar/connect/connection';
import { startGateway } from '../gateway/client';
import { mockUpstream } from '../gateway/upstream';
import { sandboxIn } from '../support/sandbox';
import { replay } from './gateway-replay';
import { concurrency, firstByte } from './gateway-speed';
import { stopwatch } from './gateway-stopwatch';
import { inScratch } from './measure';

/** `gateway [CONVERSATIONS] [ROUNDS]` makes a smaller run, and 0 leaves that half out. */
export async function gateway([conversations = Infinity, rounds = 300] = []) {
  if (Number(conversations) > 0) await withGateway((parts) => replay(parts, Number(conversations)));
  if (Number(rounds) > 0) {
    await withGateway(async (parts) => {
      await firstByte(parts, Number(rounds));
      await concurrency(parts);
    });
  }
}

/** The built command with its default settings, in a new repository, before a mock upstream. */
function withGateway(work) {
  return inScratch(async (folder) => {
    const box = sandboxIn(folder);
    box.git(box.project, 'init');
    box.git(box.project, 'commit', '--allow-empty', '-m', 'Start');
    await box.data(['on']);
    const upstream = await mockUpstream();
    const command = await startGateway(box, upstream.url);
    const connection = wrapSocket(await dial(box.home), box.home);
    const call = (method, params = {}) => connection.request(method, { target: { cwd: box.project }, ...params });
    const watch = await stopwatch({ box, upstream, url: command.url });
    try {
      await work({ box, upstream, url: command.url, call, watch });
    } finally {
      watch.close();
      connection.close();
      await command.stop();
      await box.stop();
      upstream.close();
    }
  });
}
