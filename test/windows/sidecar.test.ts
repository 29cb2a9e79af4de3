import { once } from 'node:events';
import { readdirSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { SHORT } from './wine';
import { DIST, NODE } from './wine-prefix';
import { onHost, windowsUser } from './windows-user';

/** Starts a script that runs until its input ends, and waits for the first thing that it prints. */
async function background(pc, source, ...args) {
  const child = pc.start(NODE, ['-e', `process.stdin.on('end', process.exit).resume(); ${source}`, ...args]);
  let printed = '';
  await once(
    child.stdout.on('data', (bytes) => (printed += bytes)),
    'data',
  );
  return { printed: () => printed, end: () => (child.stdin.end(), child.ended) };
}

test('clients that start at once share one sidecar, on a named pipe', async () => {
  const pc = windowsUser('Many');
  await Promise.all(['a', 'b', 'c'].map((name) => pc.data(['remember', name, `The rack is called ${name}.`])));
  expect(pc.address()[1]).toMatch(/^\\\\\.\\pipe\\waymark-[\da-f-]{36}$/);
  expect(pc.read('.waymark\\sidecar.log').match(/started/g)).toHaveLength(1);
  expect(await pc.notes()).toHaveLength(3);
});

test('a sidecar that is killed while it writes keeps every note that it acknowledged', async () => {
  const pc = windowsUser('Killed');
  const writer = `
    const [, client, round] = process.argv;
    const memory = require(client).openMemory();
    const remember = (n) => memory.remember('r' + round + 'n' + n, 'Shelf ' + n + '.').then(() => console.log('r' + round + 'n' + n));
    (async () => {
      for (let n = 0; n < 20 + 7 * round; n++) await remember(n);
      const [pid] = require('fs').readFileSync(process.env.WAYMARK_HOME + '/run/address', 'utf8').split('\\n');
      const late = [100, 101, 102, 103].map((n) => remember(n).catch(() => {}));
      await late[0];
      process.kill(Number(pid));
      process.exit();
    })();`;
  const acknowledged = [];
  for (let round = 0; round < (SHORT ? 1 : 6); round++)
    acknowledged.push(...(await pc.script(writer, `${DIST}\\client.js`, String(round))).split('\n'));
  expect(acknowledged.length).toBeGreaterThan(20);
  expect((await pc.notes()).map(({ name }) => name)).toEqual(expect.arrayContaining(acknowledged));
});

test("a dead sidecar's process id and pipe pass to another program, which neither blocks nor hears the next one", async () => {
  const pc = windowsUser('Reused');
  await pc.data(['remember', 'rack', 'The rack is in the cellar.']);
  await pc.killSidecar();
  const listener = `require('net').createServer(() => console.log('called')).listen(process.argv[1], () => console.log(process.pid))`;
  const other = await background(pc, listener, pc.address()[1]);
  const pid = Number(other.printed());
  // Windows hands a process id out again within moments, but not on demand.
  const claims = readdirSync(onHost(pc.home), { recursive: true }).filter((path) => /lock\/\d+$/.test(path));
  expect(claims.length).toBeGreaterThan(2);
  for (const claim of claims.map((path) => `.waymark/${path}`))
    pc.write(claim, JSON.stringify({ ...JSON.parse(pc.read(claim)), pid }));
  // The address, in turn, needs an id that surely has not been handed out again.
  pc.write('.waymark\\run\\address', `999996\n${pc.address()[1]}`);

  expect(await pc.notes()).toMatchObject([{ name: 'rack' }]);
  await other.end();
  expect(other.printed()).toBe(`${pid}\n`);
});

test.skipIf(SHORT)(
  'a sidecar keeps its lock though the machine has slept, and withdraws its pipe when it stops',
  async () => {
    const pc = windowsUser('Asleep');
    await pc.data(['status']);
    const yesterday = new Date(Date.now() - 86_400_000);
    utimesSync(onHost(`${pc.home}\\run\\lock\\1`), yesterday, yesterday);
    expect((await pc.exec(NODE, [`${DIST}\\sidecar.js`, pc.home])).stdout).toBe('{"kind":"held"}\n');
    const [, pipe] = pc.address();
    await pc.data(['stop']);
    expect(pc.address()[1]).not.toBe(pipe);
  },
);

test.skipIf(SHORT)('forgetting waits for a program that has the files open, as a virus scanner would', async () => {
  const pc = windowsUser('Scanned');
  await pc.data(['remember', 'vault', 'The vault is behind the Zanzibar painting.']);
  // It lets go a second after the sidecar has begun to replace a file.
  const scanner = `
    const fs = require('fs');
    const files = () => fs.readdirSync(process.argv[1], { recursive: true, withFileTypes: true }).filter((one) => one.isFile());
    const open = files().map(({ parentPath, name }) => fs.openSync(parentPath + '/' + name));
    console.log(open.length);
    setInterval(() => files().some(({ name }) => /\\.tmp$/.test(name)) && setTimeout(process.exit, 1000), 20);`;
  const other = await background(pc, scanner, `${pc.home}\\projects`);
  await pc.data(['forget', 'vault']);
  await other.end();
  expect(await pc.notes()).toEqual([]);
});
