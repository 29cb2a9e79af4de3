import { ANY_FOLDER, type AgentAdapter } from '../adapter';
import { typedText } from './content';
import { gemini } from './format';
import { HOOK_NAME, obstacles, projectObstacles } from './obstacles';

export const adapter: AgentAdapter = {
  formats: [gemini],
  layouts: [{ routes: [[ANY_FOLDER, 'chats']], file: /^session-.*\.jsonl?$/ }],
  typedText,
  instructionFiles: ['GEMINI.md'],
  hooks: {
    // SessionStart is not hooked, since context added there makes a resume drop the first turn. Nor is PreCompress,
    // which fires before every model call. The first prompt brings the standing notes, and compaction is detected in
    // the transcript. Context from BeforeTool never reaches the model.
    events: { BeforeAgent: 'prompt', AfterAgent: 'reply', SessionEnd: 'end', AfterTool: 'action' },
    toolHooks: { AfterTool: { matcher: '^(run_shell_command|write_file|replace)$' } },
    tools: { command: ['run_shell_command'], edit: ['write_file', 'replace'] },
    limitBytes: 30_000,
    timeout: 10_000,
  },
  settings: {
    hooks: { grouped: true, fields: { name: HOOK_NAME } },
    server: { table: 'mcpServers' },
    strictJson: { comments: true },
    obstacles,
    projectObstacles,
  },
};
