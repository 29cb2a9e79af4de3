import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fitToContext, estimateTokens } from '../../extension/chat/context-window';
import { resolveInWorkspace } from '../../extension/chat/tools/workspace-paths';
import { runInShell } from '../../extension/chat/tools/shell';
import { processStartTime } from '../../sidecar/system/processes';
import { scratchFolder } from '../support/scratch';

test('a path must lie in a workspace folder once its links are followed', async () => {
  const root = scratchFolder();
  const [cwd, second, sibling] = ['shop', 'docs', 'shop-private'].map((name) => join(root, name));
  for (const folder of [cwd, second, sibling]) mkdirSync(folder);
  symlinkSync(sibling, join(cwd, 'out'));
  symlinkSync(join(sibling, 'missing'), join(cwd, 'dangling'));
  symlinkSync(second, join(cwd, 'docs'));
  const bounds = { cwd, folders: [cwd, second] };

  for (const path of ['new/deep/file.ts', '..hidden', '../docs/a.md', 'docs/a.md']) {
    expect(await resolveInWorkspace(bounds, path)).toBe(join(cwd, path));
  }
  for (const path of ['..', '../shop-private/a', sibling, 'out/new.txt', 'dangling', 'a/../../b']) {
    await expect(resolveInWorkspace(bounds, path)).rejects.toThrow('outside the workspace');
  }
});

test('a command gives the end of its output, and cancelling it ends what it started', async () => {
  const cwd = scratchFolder();
  const { code, output } = await runInShell('seq 1 50000; cat; exit 2', cwd, new AbortController().signal);
  expect(code).toBe(2);
  expect(output).toMatch(/^\[… cut …\]\n[^]{16000,16001}$/);
  expect(output.endsWith('50000\n')).toBe(true);

  const cancel = new AbortController();
  const running = runInShell('sleep 300 & echo $! > pid.tmp; mv pid.tmp pid; wait', cwd, cancel.signal);
  await expect.poll(() => existsSync(join(cwd, 'pid'))).toBe(true);
  cancel.abort();
  expect((await running).code).toBeNull();
  await expect.poll(() => processStartTime(Number(readFileSync(join(cwd, 'pid'), 'utf8')))).toBeUndefined();
});

test('the oldest turns are dropped to fit the context window, and their notes stay', () => {
  const user = (text: string) => ({ role: 'user' as const, text });
  const tool = (call: string) => ({ role: 'tool' as const, call, text: call.repeat(3000) });
  const earlier = ['a', 'b', 'c'].map((mark) => ({
    block: mark === 'a' ? 'notes' : '',
    messages: [user(mark.repeat(3000))],
  }));
  expect(fitToContext(earlier, [user('now')], 10_000).droppedTurns).toBe(0);
  expect(fitToContext(earlier, [user('now')], 1200)).toEqual({
    droppedTurns: 2,
    messages: [user('notes'), ...earlier[2].messages, user('now')],
  });

  const { messages } = fitToContext(earlier, [user('now'), tool('x'), tool('y')], 1200);
  expect(messages).toMatchObject([
    user('notes'),
    user('now'),
    { call: 'x', text: expect.stringContaining('left out') },
    tool('y'),
  ]);
  expect(estimateTokens(messages)).toBeLessThan(1200);
});
