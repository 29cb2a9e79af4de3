import { ANY_FOLDER, type AgentAdapter } from '../adapter';
import { CONVERSATION_EVENTS } from '../hook-dialect';
import { copilot } from './chat-format';

export const adapter: AgentAdapter = {
  formats: [copilot],
  layouts: [
    {
      routes: [
        ['workspaceStorage', ANY_FOLDER, 'chatSessions'],
        ['globalStorage', 'emptyWindowChatSessions'],
      ],
      file: /^[^.].*\.jsonl?$/,
    },
  ],
  instructionFiles: ['AGENTS.md', '.github/copilot-instructions.md'],
  hooks: {
    // Each hook starts a process, so one after the call does the work of both.
    events: { ...CONVERSATION_EVENTS, SubagentStart: 'subagent', PostToolUse: 'action' },
    tools: {
      command: ['run_in_terminal'],
      edit: [
        'apply_patch',
        'create_file',
        'insert_edit_into_file',
        'replace_string_in_file',
        'multi_replace_string_in_file',
      ],
    },
    limitBytes: 10_000,
    timeout: 10,
    silentAfterCompaction: true,
    // VS Code can be set to run Claude Code's hooks as well as its own.
    claims: ({ transcript_path: path }) => typeof path === 'string' && /[\\/]github\.copilot-chat[\\/]/i.test(path),
    // The path is a log written only for hooks, and the conversation is read from VS Code's own file. A chat with no
    // folder open has no project.
    read: ({ transcript_path, ...input }) => (input.cwd ? input : undefined),
  },
  settings: {
    hooks: { grouped: false },
    server: { table: 'servers', entry: (call) => ({ type: 'stdio', cwd: '${workspaceFolder}', ...call }) },
    foundBy: 'mcp',
  },
};
