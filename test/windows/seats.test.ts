import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { SHORT } from './wine';
import { NODE } from './wine-prefix';
import { linkNode, onHost, windowsUser } from './windows-user';

/** The `.cmd` files that each package manager leaves in the folder on PATH, reduced to the line that runs the program. */
const SHIMS = {
  npm: { 'claude.cmd': 'endLocal & "%_prog%"  "%dp0%\\..\\package\\cli.js" %*' },
  pnpm: { 'claude.cmd': '  node  "%~dp0\\..\\package\\cli.js" %*' },
  Yarn: {
    'claude.cmd': '@"%~dp0\\.bin\\claude.cmd"   %*',
    '.bin\\claude.cmd': '  node  "%~dp0\\..\\..\\package\\cli.js" %*',
  },
};

function withAgent(name, manager, options = {}) {
  const pc = windowsUser(name, options);
  pc.write('package\\cli.js', readFileSync('test/windows/claude-stand-in.js'));
  for (const [file, line] of Object.entries(SHIMS[manager])) pc.write(`bin\\${file}`, `${line}\r\n`);
  // A package manager also leaves a script for Git Bash, which Windows cannot run.
  pc.write('bin\\claude', '#!/bin/sh\n');
  pc.env.Path += `;"${pc.user}\\bin"`;
  return { pc, lastCall: () => JSON.parse(pc.read('calls.jsonl').trim().split('\n').at(-1)) };
}

test.each(SHORT ? ['npm'] : Object.keys(SHIMS))(
  "an agent that %s installed distils, on the user's own Node",
  async (manager) => {
    const { pc, lastCall } = withAgent(`Zoë & ${manager}`, manager, { node: linkNode(`C:\\${manager}\\Code.exe`) });
    pc.env.ANTHROPIC_API_KEY = 'not for the agent';
    pc.claudeSession({ date: '2026-03-01' }).turn('Crème orders go through NATS.');
    await pc.data(['on']);
    await pc.data(['seat', 'primary', 'agent:claude-code']);
    await pc.data(['ingest', '--yes']);
    expect(await pc.notes()).toContainEqual(expect.objectContaining({ body: 'Crème orders go through NATS.' }));

    const { argv, env, execPath } = lastCall();
    expect(execPath).toBe(NODE);
    // cmd would have dropped the empty argument, and cut the prompt at its first line.
    expect(argv[argv.indexOf('--tools') + 1]).toBe('');
    expect(argv.at(-1)).toMatch(/\n.*"/);
    expect(env).toMatchObject({ ProgramData: 'C:\\ProgramData', WAYMARK: 'off' });
    expect(env).not.toHaveProperty('ANTHROPIC_API_KEY');
    expect(readdirSync(onHost(pc.env.TEMP))).toEqual([]);
  },
);

test
  .skipIf(SHORT)
  .each(['.local\\bin', '.vscode\\extensions\\anthropic.claude-code-2.1.358-win32-x64\\resources\\native-binary'])(
  "an agent's .exe is found in %s, and run",
  async (folder) => {
    const pc = windowsUser(`Exe ${folder.length}`);
    // Node passes for a new enough version, and then refuses the agent's options.
    linkNode(`${pc.user}\\${folder}\\claude.exe`);
    await expect(pc.data(['seat', 'primary', 'agent:claude-code'])).rejects.toThrow('claude.exe: bad option');
  },
);

test.skipIf(SHORT)("an agent's program ends when the sidecar is killed", async () => {
  const { pc, lastCall } = withAgent('Hung', 'npm');
  pc.claudeSession({ date: '2026-03-01' }).turn('Hang the pictures in the hall.');
  await pc.data(['on']);
  await pc.data(['seat', 'primary', 'agent:claude-code']);
  pc.write('calls.jsonl', '');
  const ingest = pc.run(['ingest', '--yes']);
  await expect.poll(() => pc.read('calls.jsonl')).not.toBe('');
  const isRunning = () =>
    pc.script('try { console.log(process.kill(Number(process.argv[1]), 0)) } catch {}', String(lastCall().pid));
  expect(await isRunning()).toBe('true');
  await pc.killSidecar();
  await expect.poll(isRunning).toBe('');
  expect((await ingest).code).not.toBe(0);
});
