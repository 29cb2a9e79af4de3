import { onTestFinished } from 'vitest';
import { wrapSocket, dial } from '../../sidecar/connect/connection';
import { sandboxIn } from './sandbox';
import { scratchFolder } from './scratch';

/** A sandbox for one test. Its sidecar is stopped, and its files are removed, when the test ends. */
export function waymark(options = {}) {
  const box = sandboxIn(scratchFolder(), options);
  const connections = [];
  onTestFinished(async () => {
    for (const connection of connections) connection.close();
    const socket = await dial(box.home);
    const last = socket && wrapSocket(socket, box.home);
    last?.request('sidecar/stop', {}).catch(() => undefined);
    await last?.closed;
  });

  /** Connects as an editor window would. `events` collects all that the sidecar pushes, by name. */
  async function window(kind = 'window') {
    const socket = (await dial(box.home)) ?? (await box.data(['status']).then(() => dial(box.home)));
    const connection = wrapSocket(socket, box.home);
    connections.push(connection);
    const events = { 'run/changed': [], 'walk/landed': [], 'walk/notice': [], 'status/changed': [] };
    for (const [event, seen] of Object.entries(events)) connection.on(event, (params) => seen.push(params));
    await connection.request('sidecar/hello', { client: kind });
    /** Calls a method about the sandbox's project. */
    const call = (method, params = {}) => connection.request(method, { target: { cwd: box.project }, ...params });
    return { ...connection, events, call };
  }

  return { ...box, window };
}
