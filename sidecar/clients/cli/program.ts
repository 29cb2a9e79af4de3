import { Command } from 'commander';
import { BUILD } from '../../protocol/build';
import { addCommonOptions } from './action';
import { addAgentCommands } from './commands/agents';
import { addCheckpointCommands } from './commands/checkpoints';
import { addConfigCommands } from './commands/config';
import { addEmbedderCommands } from './commands/embedder';
import { addRecallLogCommands } from './commands/recall-log';
import { addGatewayCommands } from './commands/gateway';
import { addGcCommand } from './commands/gc';
import { addHealthCommands } from './commands/health';
import { addHistoryCommands } from './commands/history';
import { addIngestCommands } from './commands/ingest';
import { addInstructionCommands } from './commands/instructions';
import { addModelCommands } from './commands/models';
import { addNoteCommands } from './commands/notes';
import { addProjectCommands } from './commands/projects';
import { addRecallCommands } from './commands/recall';
import { addReviewCommands } from './commands/review';
import { addSetupCommand } from './commands/setup';
import { addSyncCommands } from './commands/sync';
import { addTeamCommands } from './commands/team';
import { addImportExportCommands } from './commands/import-export';
import { addUsageCommand } from './commands/usage';
import { addVerifyCommand } from './commands/verify';
import { addWalkCommands } from './commands/walks';

const GETTING_STARTED = `
Getting started, in a project's folder:
  waymark setup                   turn memory on, distil the history and connect your agents
  waymark inject --query "..."    see what a prompt would be handed

All state lives in $WAYMARK_HOME (default ~/.waymark).
Exit codes: 0 done, 1 failed, 2 bad usage, 3 a check was not met.`;

/** The commands under each heading of `--help`, in order. */
const COMMAND_GROUPS = {
  'Projects:': [addSetupCommand, addProjectCommands],
  'Filing conversations:': [addIngestCommands, addWalkCommands, addHistoryCommands, addCheckpointCommands],
  'Notes:': [addNoteCommands, addReviewCommands, addImportExportCommands, addSyncCommands, addTeamCommands],
  'Recall:': [addRecallCommands, addRecallLogCommands, addVerifyCommand, addGcCommand, addEmbedderCommands],
  'Agents:': [addAgentCommands, addInstructionCommands, addGatewayCommands],
  'Models and money:': [addModelCommands, addUsageCommand],
  'Upkeep:': [addConfigCommands, addHealthCommands],
};

/** Builds the tree of commands. With `json`, usage errors are thrown without being printed. */
export function createProgram(json: boolean): Command {
  const program = new Command('waymark')
    .description('Long-term memory for coding agents.')
    .version(BUILD.version)
    .enablePositionalOptions()
    .showHelpAfterError('Add --help for more.')
    .configureOutput({ writeErr: (text) => json || process.stderr.write(text) })
    .addHelpText('after', GETTING_STARTED)
    .exitOverride();

  for (const [heading, adders] of Object.entries(COMMAND_GROUPS)) {
    program.commandsGroup(heading);
    for (const add of adders) add(program);
  }
  program.helpCommand(true);
  addCommonOptions(program);
  program.commands.forEach(showUsageAfterError);
  return program;
}

function showUsageAfterError(command: Command): void {
  const usage = () => `Usage: ${command.createHelp().commandUsage(command)}\n`;
  command.configureOutput({ outputError: (text, write) => write(text + usage()) });
  command.commands.forEach(showUsageAfterError);
}
