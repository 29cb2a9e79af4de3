import * as vscode from 'vscode';
import type { DeliveredNoteRef } from '../../../sidecar/protocol/chat';
import { textOf } from '../models/message-conversion';
import { codeBlock, escapeText } from '../notices';
import type { ParticipantTurn } from '../participant-turn';
import type { Confirm } from './confirmations';
import { editTool } from './edit-file';
import type { AppliedEdit } from './edit-history';
import { MEMORY_TOOLS, memoryTools } from './memory-tools';
import { readTool, searchTool } from './read-and-search';
import { commandTool, proposeCommand } from './run-command';
import { DECLINED, type Tool } from './tool';

/** The editor's tools for each job. Its editing tools work only inside its own agent, so edits are always ours. */
const READING = ['copilot_readFile'];
const SEARCHING = ['copilot_findTextInFiles', 'copilot_findFiles'];
const ALSO_READING = ['copilot_listDirectory', 'copilot_getErrors', 'get_terminal_output'];
const TERMINAL = 'run_in_terminal';
const READ_ONLY = [...READING, ...SEARCHING, ...ALSO_READING];

/** The editor's tool descriptions are long, so models with less input than this get Waymark's tools. */
const EDITOR_TOOLS_MIN_TOKENS = 32_000;

export interface ToolOptions {
  memory: boolean;
  confirm: Confirm;
  /** Collects the notes that the model looks up. */
  lookedUp: DeliveredNoteRef[];
  /** Collects the edits that are applied. */
  edits: AppliedEdit[];
}

/** The editor's own tools where it has them and ours where it does not, and any that the user named with `#`. */
export function toolsFor(turn: ParticipantTurn, { memory, confirm, lookedUp, edits }: ToolOptions): Tool[] {
  if (!turn.target) return [];
  const { cwd } = turn.target;
  const bounds = { cwd, folders: (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath) };
  const editorTools = (names: string[]) =>
    vscode.lm.tools.filter(({ name }) => names.includes(name)).map((tool) => editorTool(turn, tool, confirm));
  const largeContext = turn.request.model.maxInputTokens >= EDITOR_TOOLS_MIN_TOKENS;
  const editorToolsOr = (names: string[], ours: Tool) =>
    largeContext && editorTools(names).length === names.length ? editorTools(names) : [ours];

  const tools = [
    ...(memory ? memoryTools(turn, cwd, lookedUp) : []),
    ...editorToolsOr(READING, readTool(turn, bounds)),
    ...editorToolsOr(SEARCHING, searchTool(turn, bounds)),
    editTool(turn, bounds, confirm, edits),
    ...editorToolsOr([TERMINAL], commandTool(turn, cwd, confirm)),
    ...(largeContext ? editorTools(ALSO_READING) : []),
  ];
  const taken = [...MEMORY_TOOLS, ...tools.map(({ name }) => name)];
  return [
    ...tools,
    ...editorTools(turn.request.toolReferences.flatMap(({ name }) => (taken.includes(name) ? [] : name))),
  ];
}

/** The editor may approve a call by its own rules, so any that might change something is confirmed here first. */
function editorTool(
  { request, token }: ParticipantTurn,
  tool: vscode.LanguageModelToolInformation,
  confirm: Confirm,
): Tool {
  const { name, description, inputSchema } = tool;
  return {
    name,
    description,
    inputSchema,
    async run(input) {
      if (!READ_ONLY.includes(name) && !(await confirm(propose(name, input), 'Run'))) return DECLINED;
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
  const shown = Object.keys(input).length > 0 ? codeBlock(JSON.stringify(input, undefined, 2), 'json') : '';
  return `Use **${escapeText(name)}**?\n\n${shown}`;
}
