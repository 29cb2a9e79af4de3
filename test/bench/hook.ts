import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { claudeSession, jsonLines } from '../support/conversations';
import { CLI, sandboxIn } from '../support/sandbox';

const NOTES = 1000;
const ROUNDS = 60;
const WARM_UP_ROUNDS = 10;
const COLD_STARTS = 5;

const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)];
const service = (index) => `service${(index % NOTES).toString(36)}x`;

/** The whole hook process beside an empty Node process. The two take turns, so a busy machine slows both alike. */
export async function hook() {
  const box = sandboxIn(realpathSync(mkdtempSync(join(tmpdir(), 'waymark-'))));
  try {
    await measure(box);
  } finally {
    await box.stop();
    rmSync(box.root, { recursive: true, force: true });
  }
}

async function measure(box) {
  const notes = Array.from({ length: NOTES }, (_, index) => ({
    name: `${service(index)}-port`,
    body: `The ${service(index)} worker listens on port ${7000 + index}.`,
  }));
  const tied = notes.map((_, index) => ({
    name: `deploy${index}`,
    body: `Deploy script ${index} takes ${index + 2} minutes.`,
    applies: { when: 'commands', to: [`make deploy${index}`] },
  }));
  box.git(box.project, 'init');
  box.git(box.project, 'commit', '--allow-empty', '-m', 'Start');
  await box.data(['on']);
  await box.data(['seat', 'primary', 'builtin']);
  await box.data(['import', box.write('notes.jsonl', jsonLines([...notes, ...tied]))]);
  await box.data(['install', 'claude-code']);
  const settings = JSON.parse(readFileSync(join(box.env.CLAUDE_CONFIG_DIR, 'settings.json'), 'utf8'));
  const installed = settings.hooks.Stop[0].hooks[0].command;
  const empty = box.write('empty.js', '');
  const session = claudeSession(box).turn('Hello');

  let asked = 0;
  const event = (hook_event_name, more = {}) =>
    JSON.stringify({
      hook_event_name,
      session_id: session.id,
      transcript_path: session.path,
      cwd: box.project,
      ...more,
    });
  const prompt = () =>
    event('UserPromptSubmit', { prompt: `Which port does the ${service(++asked)} worker listen on?` });
  function time(command, input) {
    const began = performance.now();
    const { stdout } = spawnSync('sh', ['-c', `exec ${command}`], { input, env: box.env, encoding: 'utf8' });
    return { ms: performance.now() - began, recalled: stdout.includes(`port ${7000 + (asked % NOTES)}`) };
  }
  const node = JSON.stringify(process.execPath);
  const mcp = new Client({ name: 'bench', version: '1' });
  await mcp.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp'], cwd: box.project, env: box.env }),
  );
  const toolCall = (command) => event('PreToolUse', { tool_name: 'Bash', tool_input: { command } });
  async function timeThroughMcp(command) {
    const input = { agent: 'claude-code', ...JSON.parse(toolCall(command)) };
    const began = performance.now();
    const { content } = await mcp.callTool({ name: 'hook', arguments: input });
    return { ms: performance.now() - began, recalled: JSON.stringify(content).includes('Deploy script') };
  }
  let deployed = 0;
  const subjects = {
    'empty Node': () => time(`${node} ${empty}`, ''),
    'prompt, as installed': () => time(installed, prompt()),
    'prompt, "waymark hook"': () => time(`${node} ${JSON.stringify(CLI)} hook claude-code`, prompt()),
    'reply, as installed': () => time(installed, event('Stop')),
    'tool call, as a process': () => time(installed, toolCall('make test')),
    'tool call, through MCP': () => timeThroughMcp('make test'),
    'tool call with a note, through MCP': () => timeThroughMcp(`make deploy${++deployed}`),
    'tool call whose note was given, through MCP': () => timeThroughMcp('make deploy1'),
  };

  const results = Object.fromEntries(Object.keys(subjects).map((name) => [name, []]));
  for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
    session.turn(`Now run step ${round}.`);
    for (const [name, run] of Object.entries(subjects)) {
      const result = await run();
      if (round >= 0) results[name].push(result);
    }
  }
  await mcp.close();
  results['prompt, no sidecar yet'] = [];
  for (let round = 0; round < COLD_STARTS; round++) {
    await box.stop();
    results['prompt, no sidecar yet'].push(time(installed, prompt()));
    await box.data(['status']);
  }

  const msOf = (name, share) =>
    quantile(
      results[name].map(({ ms }) => ms),
      share,
    );
  console.log(
    `${2 * NOTES} notes. With the sidecar warm, the aim is at most 1.45 times an empty Node process, and 0.25 through MCP.`,
  );
  console.table(
    Object.fromEntries(
      Object.entries(results).map(([name, all]) => [
        name,
        {
          'median ms': Number(msOf(name, 0.5).toFixed(1)),
          'p95 ms': Number(msOf(name, 0.95).toFixed(1)),
          'times empty Node': Number((msOf(name, 0.5) / msOf('empty Node', 0.5)).toFixed(2)),
          'recalled the note': /^prompt|note/.test(name)
            ? `${all.filter((one) => one.recalled).length} of ${all.length}`
            : '',
        },
      ]),
    ),
  );
}
