import { ANY_FOLDER, type AgentAdapter } from '../adapter';
import { CONVERSATION_EVENTS, WORK_EVENTS } from '../hook-dialect';
import { typedText } from './content';
import { codex } from './format';
import { obstacles } from './obstacles';

export const adapter: AgentAdapter = {
  formats: [codex],
  layouts: [{ routes: [[], [ANY_FOLDER, ANY_FOLDER, ANY_FOLDER]], file: /^rollout-.*\.jsonl(?:\.zst)?$/ }],
  typedText,
  instructionFiles: ['AGENTS.md'],
  hooks: {
    events: { ...CONVERSATION_EVENTS, SessionEnd: 'end', ...WORK_EVENTS },
    toolHooks: {
      PreToolUse: { matcher: 'Bash|apply_patch', fields: ['tool_input'] },
      PostToolUse: { matcher: 'Bash', fields: ['tool_input', 'tool_response'] },
    },
    tools: { command: ['Bash'], edit: ['apply_patch'] },
    // Past about 2,500 tokens the middle is cut out.
    limitBytes: 9000,
    timeout: 10,
    endTimeout: 3,
  },
  settings: {
    hooks: { grouped: true },
    server: { table: 'mcp_servers', toml: true },
    testedVersion: '0.177.3',
    strictJson: {},
    obstacles,
  },
};
