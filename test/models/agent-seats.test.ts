import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { agentEnvironment } from '../../sidecar/connect/agent-environment';
import { agentFailures } from '../../sidecar/models/agents/failures';
import { findPrograms } from '../../sidecar/models/agents/find-programs';
import { dueWalk } from '../../sidecar/walker/pacing';
import { toSegments } from '../../sidecar/walker/turns';
import { isRunning } from '../support/processes';
import { waymark } from '../support/waymark';

// The real programs are run in test/agents/seats.test.ts. The scripts here are versions that go wrong.
function withProgram(path, script = '', box = waymark()) {
  const program = box.write(path, `#!/bin/sh\n${script}\n`);
  chmodSync(program, 0o755);
  box.env.PATH = `${join(box.root, 'bin')}:${box.env.PATH}`;
  return { box, program };
}
const claude = (script) => `[ "$1" = --version ] && echo '99.0.0 (Claude Code)' && exit\n${script}`;

describe('a seat is refused, and left as it was,', () => {
  test.each([
    ['agent:gemini', undefined, 'bad-usage', 'The seats are agent:claude-code, agent:codex, agent:copilot'],
    ['agent:claude-code:--resume', undefined, 'bad-usage', 'is not an agent seat'],
    ['agent:codex', undefined, 'agent-unusable', 'there is no "codex" on PATH'],
    ['agent:claude-code', 'echo 2.0.14', 'agent-unusable', 'version 2.0.14 cannot be relied on to run without tools'],
    ['agent:claude-code', 'echo Hello', 'agent-unusable', 'does not say which version'],
    ['agent:claude-code', 'echo "node: not found" >&2; exit 127', 'agent-unusable', 'code 127. It said: "node: not'],
    [
      'agent:claude-code',
      claude(`echo "error: unknown option '--safe-mode'" >&2; exit 1`),
      'agent-unusable',
      'lacks an option that confines it. It said: "error: unknown option \'--safe-mode\'"',
    ],
    [
      'agent:claude-code',
      claude(`echo '{"type":"system","tools":["Bash"],"mcp_servers":[]}'; sleep 600`),
      'agent-unusable',
      'it kept tools',
    ],
  ])('for %s with the program %s', async (name, script, code, reason) => {
    const box = script ? withProgram('bin/claude', script).box : waymark();
    const error = await box.error(['seat', 'primary', name]);
    expect(error).toMatchObject({ code, message: expect.stringContaining(reason), fix: expect.any(Object) });
    expect((await box.data(['status'])).seats.primary).toBe('none');
  });
});

test('cancelling ends a program that ignores the request, and its children', async () => {
  const script = 'trap "" TERM; sleep 600 & echo $$ $! > "$HOME/started"; mv "$HOME/started" "$HOME/pids"; wait';
  const { box } = withProgram('bin/claude', script);
  const { child } = box.start(['seat', 'primary', 'agent:claude-code']);
  const file = join(box.user, 'pids');
  await expect.poll(() => existsSync(file)).toBe(true);
  const pids = readFileSync(file, 'utf8').trim().split(' ').map(Number);
  expect(pids.map(isRunning)).toEqual([true, true]);
  child.kill('SIGINT');
  await expect.poll(() => pids.map(isRunning)).toEqual([false, false]);
});

test('programs are found on PATH, then in the newest extension, and never by a relative path', () => {
  const box = waymark();
  const at = (path) => withProgram(path, '', box).program;
  const inExtension = (version) => at(`home/.vscode/extensions/openai.chatgpt-${version}/bin/linux-x86_64/codex`);
  const [older, newer, onPath] = [inExtension('26.9.1'), inExtension('26.10.1'), at('bin/codex')];
  at('home/.vscode/extensions/openai.chatgpt-helper-27.0.0/bin/linux-x86_64/codex');
  const installer = join(at('globalStorage/github.copilot-chat/copilotCli/copilot'), '..');
  const environment = agentEnvironment({ PATH: `.::${installer}:${box.root}/bin`, OPENAI_API_KEY: 'k' }, box.user);

  const inSandbox = (agent) => findPrograms(agent, [environment]).filter((path) => path.startsWith(box.root));
  expect([inSandbox('codex'), inSandbox('copilot')]).toEqual([[onPath, newer, older], []]);
  expect(Object.keys(environment.variables)).toEqual(['PATH']);
});

test.each([
  ['You’ve hit your usage limit. Try again at 3:54 PM.', undefined, 'model-quota'],
  ['Your access token could not be refreshed. Please log out and sign in again.', undefined, 'model-login'],
  ['Prompt is too long', 400, 'model-context'],
  ['unexpected status 404 Not Found: no such model', undefined, 'model-rejected'],
  ['stream disconnected before completion: error sending request', undefined, 'model-network'],
  ['We’re currently experiencing high demand.', 500, 'model-server'],
])('"%s" (%s) is %s', (said, status, code) => {
  expect(agentFailures('codex').failed(said, status).code).toBe(code);
});

test.each([
  ['Yes', false],
  ['ok, commit it and push!', false],
  ['👍', false],
  ['No, keep it', true],
  ['always run the tests', true],
  ['Yes, use Postgres', true],
  ['不要用 npm', true],
])('with an agent seated, "%s" makes a walk due: %s', (text, due) => {
  const messages = [text, 'Done.'].map((said, index) => ({
    ...{ id: `m${index}`, key: `m${index}`, at: '2026-03-01' },
    ...{ role: index ? 'assistant' : 'user', text: said },
  }));
  const turns = toSegments(messages, new Set(['m0', 'm1']));
  const walk = (forced) =>
    dueWalk({ replying: false, compacted: null, waited: null }, turns, 1, forced, { trivialTurnsRide: true });
  expect([walk(false) !== undefined, walk(true)?.until]).toEqual([due, 'm1']);
});
