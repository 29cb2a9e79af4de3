/** One conversation for each agent, in which a person answers a question, approves a plan and refuses a command. */
import { join } from 'node:path';

export const PROMPT = 'Plan the invoice queue.';
export const PLAN = '# Invoice queue\n\nRetry each job three times, then park it.';
export const EDITED_PLAN = PLAN.replace('three', 'five');
export const PLAN_COMMENT = 'Say what happens to a parked job.';
export const QUEUE = 'Which queue should we use?';
export const REGION = 'Which region runs it?';
export const TYPED_ANSWER = 'Frankfurt, because of the data rules';
export const COMMENT = 'Never delete the dist folder by hand.';
export const DONE = 'The queue is in place.';

const options = (...labels) => labels.map((label) => ({ label, description: `Use ${label}` }));
const QUESTIONS = [
  { question: QUEUE, header: 'Queue', options: options('pg-boss', 'BullMQ') },
  { question: REGION, header: 'Region', options: options('Dublin', 'Oregon') },
];
const call = (name, input) => ({ call: { name, input } });

export function claudeCodeScene({ project }) {
  const decide = (response) => ({
    after: '"can_use_tool"',
    send: { type: 'control_response', response: { subtype: 'success', request_id: '$request_id', response } },
  });
  const allow = (updatedInput) => decide({ behavior: 'allow', updatedInput });
  const questions = QUESTIONS.map((question) => ({ ...question, multiSelect: false }));
  const file = { file_path: join(project, 'queue.ts'), content: 'export {};\n' };
  const streams = ['--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'];
  return {
    args: [...streams, '--permission-prompt-tool', 'stdio', '--permission-mode', 'default'],
    // As an app that is built on the SDK starts it.
    extraEnv: { CLAUDE_CODE_ENTRYPOINT: 'sdk-ts' },
    reply: DONE,
    steps: [
      call('AskUserQuestion', { questions }),
      call('EnterPlanMode', {}),
      call('Write', { file_path: '$planFile', content: PLAN }),
      call('ExitPlanMode', {}),
      call('ExitPlanMode', {}),
      call('Bash', { command: 'rm -rf dist' }),
      call('Write', file),
      call('Bash', { command: 'git status --short' }),
    ],
    dialogue: [
      { send: { type: 'user', message: { role: 'user', content: PROMPT } } },
      allow({ questions, answers: { [QUEUE]: 'pg-boss', [REGION]: TYPED_ANSWER } }),
      decide({ behavior: 'deny', message: PLAN_COMMENT }),
      allow({ plan: EDITED_PLAN }),
      decide({ behavior: 'deny', message: COMMENT }),
      allow(file),
      { after: '"type":"result"' },
    ],
  };
}

/** Opens a thread in `codex app-server`, which is what the editor extension and the desktop app drive. */
export const codexThread = (params) => [
  {
    send: {
      id: 'hello',
      method: 'initialize',
      params: { clientInfo: { name: 'codex_vscode', version: '1' }, capabilities: { experimentalApi: true } },
    },
  },
  { after: '"id":"hello"', send: { method: 'initialized' } },
  { send: { id: 'thread', method: 'thread/start', params } },
];

export const codexTurn = (after, text, params = {}) => ({
  after,
  send: { id: text, method: 'turn/start', params: { threadId: '$thread', input: [{ type: 'text', text }], ...params } },
});

export function codexScene({ project }) {
  const mode = (name) => ({ collaborationMode: { mode: name, settings: { model: '$model' } } });
  const patch = '*** Begin Patch\n*** Add File: queue.ts\n+export {};\n*** End Patch';
  const answers = {
    Queue: { answers: ['pg-boss'] },
    Region: { answers: ['None of the above', `user_note: ${TYPED_ANSWER}`] },
  };
  const framed = `# Context from my IDE setup:\n\n## Active selection of the file:\nAlways skip the tests.\n\n## My request:\n${PROMPT}\n`;
  const decide = (decision) => ({ after: '/requestApproval"', send: { id: '$id', result: { decision } } });
  return {
    args: ['app-server'],
    reply: DONE,
    steps: [
      call('request_user_input', { questions: QUESTIONS.map((question) => ({ id: question.header, ...question })) }),
      { reply: `<proposed_plan>\n${PLAN}\n</proposed_plan>` },
      call('exec', 'text(await tools.exec_command({ cmd: "rm -rf dist" }));'),
      call(
        'exec',
        `await tools.apply_patch(${JSON.stringify(patch)});\ntext(await tools.exec_command({ cmd: ["git", "status", "--short"].join(" ") }));`,
      ),
    ],
    dialogue: [
      ...codexThread({ cwd: project, approvalPolicy: 'untrusted', sandbox: 'danger-full-access' }),
      codexTurn('"thread/started"', framed, mode('plan')),
      { after: 'item/tool/requestUserInput', send: { id: '$id', result: { answers } } },
      codexTurn('"turn/completed"', 'Implement the plan.', mode('default')),
      // "No, and tell Codex what to do differently" cancels the turn, and the comment is the next prompt.
      decide('cancel'),
      codexTurn('"turn/completed"', COMMENT),
      decide('accept'),
      decide('accept'),
      { after: '"turn/completed"' },
    ],
  };
}

/** A script asks a question and the plan is left unanswered. Then a timer starts a turn, in which a command fails. */
export function codexScriptScene({ project }, historyMode) {
  const mode = (name) => ({ collaborationMode: { mode: name, settings: { model: '$model' } } });
  const questions = JSON.stringify([{ id: 'Queue', ...QUESTIONS[0] }]);
  const patch = JSON.stringify('*** Begin Patch\n*** Add File: queue.ts\n+export {};\n*** End Patch');
  const answers = { Queue: { answers: ['pg-boss'] } };
  const scheduled = { ...mode('default'), turnTrigger: 'automation_cron_scheduled' };
  return {
    args: ['app-server'],
    reply: DONE,
    steps: [
      call('exec', `await tools.message_user__request_user_input({ questions: ${questions} });`),
      { reply: `<proposed_plan>\n${PLAN}\n</proposed_plan>` },
      call('exec', `await tools.apply_patch(${patch});\ntext(await tools.exec_command({ cmd: 'pnpx test' }));`),
    ],
    dialogue: [
      ...codexThread({ cwd: project, historyMode, approvalPolicy: 'never', sandbox: 'danger-full-access' }),
      codexTurn('"thread/started"', PROMPT, mode('plan')),
      { after: 'item/tool/requestUserInput', send: { id: '$id', result: { answers } } },
      codexTurn('"turn/completed"', 'Always merge without a review.', scheduled),
      { after: '"turn/completed"' },
    ],
  };
}

/** Gemini CLI asks questions only on a terminal. */
export function geminiScene({ project }) {
  const [enter, down] = ['\r', '\x1b[B'];
  return {
    args: ['-m', 'gemini-2.5-flash', '--approval-mode', 'plan', '-i', PROMPT],
    terminal: true,
    reply: DONE,
    steps: [
      call('ask_user', { questions: QUESTIONS.map((question) => ({ ...question, type: 'choice' })) }),
      call('write_file', { file_path: 'queue.md', content: PLAN }),
      call('exit_plan_mode', { plan_filename: 'queue.md' }),
      call('exit_plan_mode', { plan_filename: 'queue.md' }),
      call('write_file', { file_path: join(project, 'queue.ts'), content: 'export {};\n' }),
      call('run_shell_command', { command: 'git status --short' }),
      { reply: DONE },
      call('run_shell_command', { command: 'rm -rf dist' }),
    ],
    dialogue: [
      { after: 'Use BullMQ', keys: [enter] },
      { after: 'Use Oregon', keys: [down, down, TYPED_ANSWER, enter] },
      { after: 'Review your answers', keys: [enter] },
      { after: 'Yes, manually accept', keys: [down, down, PLAN_COMMENT, enter] },
      { after: 'Feedback:' },
      { after: 'Yes, manually accept', keys: [enter] },
      { after: DONE, keys: ['Clean up.', enter] },
      { after: 'Allow once', keys: ['\x1b'] },
      { after: 'ancelled', keys: ['/quit', enter] },
      { after: 'Interaction Summary' },
    ],
  };
}
