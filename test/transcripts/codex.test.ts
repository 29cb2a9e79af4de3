import { describe, expect, test } from 'vitest';
import { typedText } from '../../sidecar/transcripts/typed-text';
import { call, edited, header, item, prompt, ran, reply, script, turn } from './codex-records';
import { codex, keys, read, said, voiced } from './fixtures';

/** The calls, without the scripts that made them. */
const calls = async (records: object[]) =>
  said(await read(records)).filter((entry) => typeof entry !== 'string' && entry.name !== 'exec');
const ONE_TURN = (records: object[], more = {}) => [header(more), ...turn(1, [prompt('Fix the build.'), ...records])];

describe('scripts', () => {
  test('their commands, edits and tool calls count like plain ones', async () => {
    const events = [
      ran('1', 'tsc', 2, { aggregated_output: 'Compiling\nError: no inputs were found\n' }),
      edited('2', { '/src/shop/a.ts': { type: 'update', move_path: '/src/shop/b.ts' } }),
      edited('3', { '/src/shop/c.ts': { type: 'delete' } }, 'declined'),
      ran('4', 'rm -r out', undefined, { status: 'declined' }),
      ran('5', '', 0, { command: ['pwsh.exe', '-NoProfile', '-Command', 'dir src'] }),
      ran('6', 'cat .env', 0, { source: 'user_shell' }),
      item('McpToolCall', {
        id: 'exec-7',
        server: 'waymark',
        tool: 'remember',
        arguments: { body: 'x' },
        status: 'completed',
      }),
    ];
    expect(await calls(ONE_TURN(script('s', 'await tools.exec_command({ cmd: "tsc" });', events)))).toEqual([
      { name: 'exec_command', command: 'tsc', ok: false, error: 'Error: no inputs were found' },
      { name: 'apply_patch', paths: ['a.ts', 'b.ts'], wrote: true, ok: true },
      { name: 'apply_patch', paths: ['c.ts'], declined: true },
      { name: 'exec_command', command: 'rm -r out', declined: true },
      { name: 'exec_command', command: 'dir src', ok: true },
      { name: 'mcp__waymark__remember', deliberate: true, shown: 'body: x', ok: true },
    ]);
  });

  test('a server that is killed after the turn neither failed nor reopens it', async () => {
    const records = [...ONE_TURN([...script('s', ''), reply('It is up.')]), ran('1', 'vite', -1)];
    expect(await calls(records)).toEqual([{ name: 'exec_command', command: 'vite' }]);
    expect((await read(records)).transcript?.replying).toBe(false);
  });

  test('without events, the commands that a script spells out are read from it', async () => {
    const run = (literal: string) => `text(await tools.exec_command({ workdir: "/x", "cmd": ${literal} }));`;
    const records = [
      ...script(
        'a',
        `// tools.exec_command({cmd: "no"})\n${run(`'echo "it\\'s"'`)}${run('`make ${goal}`')}`,
        [],
        [{ exit_code: 0 }, { exit_code: 1 }],
      ),
      ...script('b', run('"cargo test"'), [], [{ session_id: 7 }]),
      ...script(
        'c',
        'text(await tools.write_stdin({ session_id: 7 }));',
        [],
        [{ exit_code: 1, output: 'error: no such crate' }],
      ),
      ...script('d', run('"ls"') + run('"pwd"'), [], [{ exit_code: 0 }]),
    ];
    expect(await calls(ONE_TURN(records, { history_mode: 'legacy' }))).toEqual([
      { name: 'exec_command', command: `echo "it's"`, ok: true },
      { name: 'exec_command', command: 'cargo test', ok: false, error: 'error: no such crate' },
      { name: 'exec_command', command: 'ls' },
      { name: 'exec_command', command: 'pwd' },
    ]);
  });

  test('a command is counted once, and its error line is not the header', async () => {
    const [start, end] = call('c', 'exec_command', { cmd: 'make' }, 'Process exited with code 2\nOutput:\noops');
    const records = [
      ...script('s', 'await tools.exec_command({ cmd: "ls" })', [ran('1', 'ls', 0)]),
      ...[start, end, ran('', 'make', 2, { id: 'c' })],
      ...call('d', 'shell', { command: ['git', 'push'] }, 'exec command rejected by user'),
    ];
    expect(await calls(ONE_TURN(records, { history_mode: undefined }))).toEqual([
      { name: 'exec_command', command: 'ls', ok: true },
      { name: 'exec_command', command: 'make', ok: false },
      { name: 'shell', command: 'git push', declined: true },
    ]);
  });
});

describe('decisions', () => {
  const PLAN = '# Refunds\n\nKeep them in their own table.';
  const planned = [header(), ...turn(1, [prompt('Plan refunds.'), item('Plan', { text: PLAN })])];

  test.each([
    ['Implement the plan.', ['own: Implement the plan.', `approved: ${PLAN}`]],
    ['yes, go ahead', ['own: yes, go ahead', `approved: ${PLAN}`]],
    ['ok but use one table', ['own: ok but use one table']],
    ['PLEASE IMPLEMENT THIS PLAN:\nUse two.', ['program: PLEASE IMPLEMENT THIS PLAN:', 'approved: Use two.']],
  ])('a plan that is answered with %j', async (text, spans) => {
    const reading = await read([...planned, ...turn(2, [prompt(text), reply('Fine.')]), ...turn(3, [prompt('ok')])]);
    expect(voiced(reading)).toEqual(['own: Plan refunds.', ...spans, 'own: ok']);
    expect(said(reading)).toContain(`assistant: ${PLAN}`);
  });

  test('a plan that opens a fresh thread is approved', async () => {
    const lead = "A previous agent produced the plan below to accomplish the user's task. Implement the plan.";
    const reading = await read([header(), ...turn(1, [prompt(`${lead}\n\n${PLAN}`)])]);
    expect(voiced(reading)).toEqual([`program: ${lead}`, `approved: ${PLAN}`]);
  });

  test('a reply to questions that did not stop the turn is not left as JSON', async () => {
    const replies = [
      { questionItemId: '["x",0]', question: 'Which CDN?', answer: 'Fastly' },
      { questionItemId: '["x",1]', question: 'How long?', answer: 'a week' },
    ];
    const text = `<send_user_message_question_reply>\n${JSON.stringify(replies)}\n</send_user_message_question_reply>`;
    const asked = reply('Two questions.', { questions: [{ title: 'Which CDN?', options: ['Fastly', 'Bunny'] }] });
    const reading = await read(ONE_TURN([asked, prompt(text)]));
    expect(voiced(reading).slice(1)).toEqual([
      'assistant: Which CDN?',
      'approved: Fastly',
      'assistant: How long?',
      'own: a week',
    ]);
    expect(typedText('codex', text)).toBe(reading.transcript?.messages.at(-1)?.text);
  });
});

describe('senders', () => {
  const RULE = 'Always squash before merging.';

  test.each([
    ['a trigger', [prompt(RULE)], { turn_trigger: 'automation_heartbeat_scheduled' }],
    ['another thread', [prompt(RULE)], { turn_trigger: 'app_tool_send_message' }],
    ['a scheduled task', [prompt(`Automation: Tidy\nAutomation ID: tidy\n\n${RULE}`)], {}],
    ['a delegation', [prompt(`<codex_delegation>\n<input>${RULE}</input>\n</codex_delegation>`)], {}],
    [
      "an agent's mail",
      [
        codex('inter_agent_communication_metadata', { trigger_turn: true }),
        codex('response_item', { type: 'agent_message', content: [{ type: 'input_text', text: RULE }] }),
      ],
      {},
    ],
  ])("a turn that %s starts is a program's, and the person may still speak in it", async (_, opening, attribution) => {
    const reading = await read([header(), ...turn(1, [...opening, reply('On it.'), prompt('Stop.')], attribution)]);
    expect(voiced(reading)).toEqual([expect.stringMatching(/^program: [^]*Always squash/), 'own: Stop.']);
  });

  test("a script's thread is the person's once they resume it", async () => {
    const records = [
      header({ source: 'exec' }),
      ...turn(1, [prompt('Label this diff. Never explain.'), reply('fix')], { turn_trigger: 'exec' }),
      ...turn(2, [prompt('why that label')], { turn_trigger: 'user' }),
    ];
    expect(voiced(await read(records))).toEqual(['program: Label this diff. Never explain.', 'own: why that label']);
  });

  test.each([
    `# Context from my IDE setup:\n\n## Active selection of the file:\n${RULE}\n\n## My request:\nExplain it\n`,
    `# Pasted from the terminal:\n${RULE}\n\n## My request:\nExplain it`,
    `# Selected text:\n## My request for Codex:\n${RULE}\n\n## My request for Codex:\nExplain it`,
  ])("an editor's context is not typed: %j", async (text) => {
    expect(voiced(await read([header(), prompt(text)]))).toEqual(['own: Explain it']);
    expect(typedText('codex', text)).toBe('Explain it');
  });

  test('a heading that the person typed cuts nothing', async () => {
    const text = 'We ship on Mondays.\n\n## My request:\nWrite that down.';
    expect(said(await read([header(), prompt(text)]))).toEqual([`user: ${text}`]);
  });
});

test.each(['external-import-turn-1', 'unnamed'])('an imported copy is left out, in the turn %s', async (id) => {
  const output = reply('[external_agent_tool_result]\nrows\n[/external_agent_tool_result]');
  const copy = [header(), ...turn(id, [prompt('We use MySQL.'), output, reply('<EXTERNAL SESSION IMPORTED>')])];
  expect(await read(copy)).toEqual({ warnings: [] });
  const continued = await read([...copy, ...turn(2, [prompt('Add an index.'), reply('Added.')])]);
  expect(said(continued)).toEqual(['user: Add an index.', 'assistant: Added.']);
});

test('a growing rollout only ever adds messages', async () => {
  const records = [
    ...ONE_TURN([...script('s', '', [ran('1', 'ls', 0)]), item('Plan', { text: 'Do it well.' })]),
    ...turn(2, [prompt('Implement the plan.'), reply('Done.')]),
  ];
  const whole = keys(await read(records));
  for (let length = 1; length < records.length; length++) {
    const part = await read(records.slice(0, length));
    expect([keys(part), part.warnings]).toEqual([whole.slice(0, keys(part).length), []]);
  }
});
