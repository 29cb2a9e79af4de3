// Runs on Windows' Node, which cannot use a Linux process's pipes. It connects to the test at the given port, starts
// the programs that the test names, and relays their input and output as lines of JSON.
import { spawn } from 'node:child_process';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';

const test = connect(Number(process.argv[2]), '127.0.0.1').on('close', () => process.exit());
const children = new Map();

for await (const line of createInterface({ input: test })) {
  const { id, start, input, end, kill } = JSON.parse(line);
  const report = (event) => test.write(`${JSON.stringify({ id, ...event })}\n`);
  if (start) {
    const child = spawn(start.program, start.args, start.options);
    children.set(id, child);
    child.stdin.on('error', () => {});
    for (const stream of ['stdout', 'stderr'])
      child[stream].on('data', (bytes) => report({ stream, bytes: bytes.toString('base64') }));
    child.on('error', (error) => report({ stream: 'stderr', bytes: btoa(error.code) }));
    child.on('close', (code) => report({ code }));
  }
  if (input) children.get(id).stdin.write(input, 'base64');
  if (end) children.get(id).stdin.end();
  if (kill) children.get(id).kill();
}
