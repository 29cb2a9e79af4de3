import { dirname, join } from 'node:path';
import { parse } from 'jsonc-parser';
import { readIfPresent } from '../../system/files';
import { decodeText } from '../../text/decode';
import { asObject } from '../../transcripts/json';
import { ANY_FOLDER, type AgentAdapter } from '../adapter';
import type { Obstacle, SettingsView } from '../settings-dialect';
import { copilot } from './chat-format';
import { hooks } from './hooks';
import { typedText } from './runtime-content';
import { copilotRuntime } from './runtime-format';

/** Two programs: the runtime behind Copilot CLI and VS Code's Copilot harness, and Copilot Chat's Local harness. */
export const adapter: AgentAdapter = {
  formats: [copilot, copilotRuntime],
  layouts: [
    {
      routes: [
        ['workspaceStorage', ANY_FOLDER, 'chatSessions'],
        ['globalStorage', 'emptyWindowChatSessions'],
      ],
      file: /^[^.].*\.jsonl?$/,
    },
    { routes: [[ANY_FOLDER]], file: /^events\.jsonl$/ },
  ],
  typedText,
  instructionFiles: ['AGENTS.md', '.github/copilot-instructions.md'],
  hooks,
  settings: {
    hooks: { grouped: false },
    server: { table: 'mcpServers', entry: (call) => ({ type: 'local', ...call, tools: ['*'] }) },
    editorServer: { table: 'servers', entry: (call) => ({ type: 'stdio', cwd: '${workspaceFolder}', ...call }) },
    foundBy: 'mcp',
    obstacles,
  },
};

function obstacles({ files, inHooks }: SettingsView): Obstacle[] {
  const settings = join(dirname(files.mcp), 'settings.json');
  const bytes = readIfPresent(settings);
  const disabledIn = [
    ...(inHooks('disableAllHooks') === true ? [files.hooks] : []),
    ...(bytes && asObject(parse(decodeText(bytes, settings))).disableAllHooks === true ? [settings] : []),
  ];
  return disabledIn.map((path) => ({ message: `Copilot runs no hooks, because of "disableAllHooks" in ${path}.` }));
}
