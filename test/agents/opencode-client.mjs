/**
 * Uses OpenCode as its terminal interface does: through the HTTP API of `opencode serve`. It is run by `isolated.mjs`,
 * with the program and a list of acts as its arguments, and prints the ids of the sessions.
 *
 * An act posts `body` to the route `to` of the latest session, and replies to each dialog that opens from `replies`.
 * `new` and `fork` make a session, `revert` undoes the last prompt, and `run` is a command to run meanwhile.
 */
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

const [program, acts] = [process.argv[2], JSON.parse(process.argv[3])];
const server = spawn(program, ['serve', '--port', '18096'], { stdio: ['ignore', 'pipe', 'inherit'] });
process.on('exit', () => server.kill());
for (let printed = ''; !printed.includes('listening');) printed += await once(server.stdout, 'data');

async function call(path, body) {
  const request = body && {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  };
  const response = await fetch(`http://127.0.0.1:18096${path}`, request);
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return response.json();
}

async function replyInTurn(replies) {
  for (const reply of replies) {
    const dialogs = reply.answers ? '/question' : '/permission';
    let open;
    while (!([open] = await call(dialogs))[0]) await sleep(50);
    await call(`${dialogs}/${open.id}/reply`, reply);
  }
}

const sessions = [];
const printed = [];
let lastPrompt;
for (const { to, body = {}, replies = [], run } of acts) {
  if (run) {
    printed.push(execFileSync(run[0], run.slice(1), { encoding: 'utf8' }));
    continue;
  }
  const path = to === 'new' ? '/session' : `/session/${sessions.at(-1)}/${to}`;
  const [result] = await Promise.all([
    call(path, to === 'revert' ? { messageID: lastPrompt } : body),
    replyInTurn(replies),
  ]);
  if (to === 'new' || to === 'fork') sessions.push(result.id);
  lastPrompt = result.info?.parentID ?? lastPrompt;
}
await call('/instance/dispose', {});
console.log(JSON.stringify({ sessions, printed }));
process.exit();
