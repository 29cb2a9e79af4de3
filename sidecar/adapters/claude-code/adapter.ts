import { ANY_FOLDER, type AgentAdapter } from '../adapter';
import { CONVERSATION_EVENTS, WORK_EVENTS } from '../hook-dialect';
import { typedText } from './content';
import { claudeCode } from './format';
import { askProgram, obstacles, projectObstacles } from './obstacles';

const COMMAND_FIELDS = ['agent_id', 'tool_input.command'];

export const adapter: AgentAdapter = {
  formats: [claudeCode],
  layouts: [{ routes: [[ANY_FOLDER]], file: /^(?!agent-|\.).*\.jsonl$/ }],
  typedText,
  instructionFiles: ['CLAUDE.md', 'CLAUDE.local.md', '.claude/CLAUDE.md'],
  hooks: {
    events: { ...CONVERSATION_EVENTS, SessionEnd: 'end', ...WORK_EVENTS, PostToolUseFailure: 'action' },
    toolHooks: {
      PreToolUse: {
        matcher: 'Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit',
        fields: [...COMMAND_FIELDS, 'tool_input.file_path', 'tool_input.notebook_path'],
      },
      // A command that fails before a pipe counts as a success.
      PostToolUse: {
        matcher: 'Bash|PowerShell',
        fields: [...COMMAND_FIELDS, 'tool_response.stdout', 'tool_response.stderr'],
      },
      PostToolUseFailure: { matcher: 'Bash|PowerShell', fields: [...COMMAND_FIELDS, 'error'] },
    },
    tools: { command: ['Bash', 'PowerShell'], edit: ['Edit', 'MultiEdit', 'Write', 'NotebookEdit'] },
    // Past 10,000 characters the model gets only a preview.
    limitBytes: 10_000,
    timeout: 10,
  },
  settings: {
    hooks: { grouped: true, powerShellFields: { shell: 'powershell' } },
    server: { table: 'mcpServers', entry: (call) => ({ type: 'stdio', ...call }) },
    testedVersion: '2.1.358',
    strictJson: { byteOrderMark: true },
    obstacles,
    projectObstacles,
    askProgram,
  },
};
