import * as vscode from 'vscode';
import type { HandedNote } from '../../../sidecar/protocol/chat';
import { textOf } from '../models/messages';
import { fenced, plain } from '../remarks';
import type { Turn } from '../turn';
import type { Confirm } from './confirmations';
import { editTool } from './editing';
import { MEMORY_TOOLS, memoryTools } from './memory';
import { readTool, searchTool } from './reading';
import { commandTool, proposeCommand } from './running';
import { DECLINED, type Tool } from './tool';

/** The editor's tools for each job. Its editing tools work only inside its own agent, so edits are always ours. */
const READING = ['copilot_readFile'];
const SEARCHING = ['copilot_findTextInFiles', 'copilot_findFiles'];
const ALSO_READING = ['copilot_listDirectory', 'copilot_getErrors', 'get_terminal_output'];
const TERMINAL = 'run_in_terminal';
const HARMLESS = [...READING, ...SEARCHING, ...ALSO_READING];

/** The editor describes its tools at such length that they would crowd a smaller window. */
const ROOMY_INPUT_TOKENS = 32_000;

export interface ToolOptions {
  memory: boolean;
  confirm: Confirm;
  /** Collects the notes that the model looks up. */
  lookedUp: HandedNote[];
}

/** The editor's own tools where it has them and ours where it does not, and any that the person named with `#`. */
export function toolsFor(turn: Turn, { memory, confirm, lookedUp }: ToolOptions): Tool[] {
  if (!turn.target) return [];
  const { cwd } = turn.target;
  const bounds = { cwd, folders: (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath) };
  const editors = (names: string[]) =>
    vscode.lm.tools.filter(({ name }) => names.includes(name)).map((tool) => editorTool(turn, tool, confirm));
  const roomy = turn.request.model.maxInputTokens >= ROOMY_INPUT_TOKENS;
  const editorsOr = (names: string[], ours: Tool) =>
    roomy && editors(names).length === names.length ? editors(names) : [ours];

  const tools = [
    ...(memory ? memoryTools(turn, cwd, lookedUp) : []),
    ...editorsOr(READING, readTool(turn, bounds)),
    ...editorsOr(SEARCHING, searchTool(turn, bounds)),
    editTool(turn, bounds, confirm),
    ...editorsOr([TERMINAL], commandTool(turn, cwd, confirm)),
    ...(roomy ? editors(ALSO_READING) : []),
  ];
  const taken = [...MEMORY_TOOLS, ...tools.map(({ name }) => name)];
  return [...tools, ...editors(turn.request.toolReferences.flatMap(({ name }) => (taken.includes(name) ? [] : name)))];
}

/** The editor may approve a call by its own rules, so any that might change something is confirmed here first. */
function editorTool({ request, token }: Turn, tool: vscode.LanguageModelToolInformation, confirm: Confirm): Tool {
  const { name, description, inputSchema } = tool;
  return {
    name,
    description,
    inputSchema,
    async run(input) {
      if (!HARMLESS.includes(name) && !(await confirm(propose(name, input), 'Run'))) return DECLINED;
      const result = await vscode.lm.invokeTool(
        name,
        { input, toolInvocationToken: request.toolInvocationToken },
        token,
      );
      return { output: textOf(result.content) };
    },
  };
}

function propose(name: string, input: Record<string, unknown>): string {
  if (name === TERMINAL && typeof input.command === 'string') return proposeCommand(input.command);
  const shown = Object.keys(input).length > 0 ? fenced(JSON.stringify(input, undefined, 2), 'json') : '';
  return `Use **${plain(name)}**?\n\n${shown}`;
}
