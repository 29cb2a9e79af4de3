import { ANY_FOLDER, type AgentAdapter } from '../adapter';
import { typedText } from './content';
import { cursor } from './format';
import { hooks } from './hooks';

/** Cursor may start a server in the home folder, and passes on few variables. It fills these in. */
const SERVER_VARIABLES = { WAYMARK_WORKSPACE: '${workspaceFolder}', WAYMARK: '${env:WAYMARK}' };

export const adapter: AgentAdapter = {
  untested: true,
  formats: [cursor],
  layouts: [
    {
      routes: [
        [ANY_FOLDER, 'agent-transcripts'],
        [ANY_FOLDER, 'agent-transcripts', ANY_FOLDER],
      ],
      file: /^[^.].*\.jsonl$/,
    },
  ],
  typedText,
  instructionFiles: ['AGENTS.md'],
  hooks,
  settings: {
    hooks: { grouped: false, header: { version: 1 } },
    server: { table: 'mcpServers', entry: (call) => ({ type: 'stdio', ...call, env: SERVER_VARIABLES }) },
  },
};
