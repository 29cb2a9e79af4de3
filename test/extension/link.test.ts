import { expect, onTestFinished, test } from 'vitest';
import { SidecarLink } from '../../extension/link/sidecar-link';
import { WaymarkError } from '../../sidecar/protocol/errors';
import { waymark } from '../support/waymark';

function linkTo(open) {
  const seen = { connects: 0, faults: [] };
  const link = new SidecarLink({
    open,
    retryMs: 10,
    onConnect: () => seen.connects++,
    onFailure: (failure) => seen.faults.push(failure?.message),
  });
  onTestFinished(() => link.dispose());
  return { link, seen };
}

test('it retries a failed start, outlives a killed sidecar, and keeps its listeners', async () => {
  const box = waymark();
  let opened = 0;
  const { link, seen } = linkTo(async () => {
    if (opened++ === 0) throw new WaymarkError('store-locked', 'Not yet.');
    return box.window();
  });
  const heard = [0, 0];
  for (const listener of [0, 1]) link.on('status/changed', () => heard[listener]++);
  const target = { cwd: box.project };

  await expect(link.request('sidecar/status', { target })).rejects.toMatchObject({ code: 'store-locked' });
  await expect.poll(() => seen).toEqual({ connects: 1, faults: ['Not yet.', undefined] });
  const { pid } = await link.request('sidecar/status', { target });
  process.kill(pid, 'SIGKILL');
  await expect.poll(() => seen.connects).toBe(2);

  heard.fill(0);
  await link.request('notes/remember', { target, name: 'a', body: 'A fact.' });
  await expect.poll(() => heard.every((count) => count > 0)).toBe(true);
});

test("a caller's deadline covers the wait for a connection", async () => {
  const { link } = linkTo(() => new Promise(() => {}));
  await expect(link.request('models/list', {}, AbortSignal.timeout(5))).rejects.toMatchObject({
    code: 'sidecar-unavailable',
  });
  await expect(link.request('models/list', {}, AbortSignal.abort())).rejects.toMatchObject({ code: 'cancelled' });
});
