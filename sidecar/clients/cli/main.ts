import { Command, CommanderError } from 'commander';
import { BUILD } from '../../protocol/build';
import { failureOf, systemCode } from '../../protocol/errors';
import { addCommonOptions, printFailure } from './action';
import { addAgentCommands } from './agents';
import { addCheckpointCommands } from './checkpoints';
import { addEmbedderCommands } from './embedder';
import { addEvidenceCommands } from './evidence';
import { addConfigCommands } from './config';
import { addHealthCommands } from './health';
import { addHistoryCommands } from './history';
import { addIngestCommands } from './ingest';
import { addModelCommands } from './models';
import { addNoteCommands } from './notes';
import { addProjectCommands } from './projects';
import { addRecallCommands } from './recall';
import { addInstructionCommands } from './instructions';
import { addGatewayCommands } from './gateway';
import { addSyncCommands } from './sync';
import { addTransferCommands } from './transfer';
import { addWalkCommands } from './walks';

const GETTING_STARTED = `
Getting started, in a project's folder:
  waymark on                      turn memory on, and copy the agents' history
  waymark seat primary builtin    choose the free built-in extractor
  waymark ingest                  distil that history into notes
  waymark install claude-code     recall in its prompts; or codex, gemini, copilot
  waymark inject --query "..."    see what a prompt would be handed

All state lives in $WAYMARK_HOME (default ~/.waymark).
Exit codes: 0 done, 1 failed, 2 bad usage, 3 a check was not met.`;

const json = process.argv.includes('--json');

const program = new Command('waymark')
  .description('Long-term memory for coding agents.')
  .version(BUILD.version)
  .enablePositionalOptions()
  .showHelpAfterError('Add --help for more.')
  .configureOutput({ writeErr: (text) => json || process.stderr.write(text) })
  .addHelpText('after', GETTING_STARTED)
  .exitOverride();

const groups = {
  'Projects:': addProjectCommands,
  'Filing conversations:': [addIngestCommands, addWalkCommands, addHistoryCommands, addCheckpointCommands],
  'Notes:': [addNoteCommands, addTransferCommands, addSyncCommands],
  'Recall:': [addRecallCommands, addEvidenceCommands, addEmbedderCommands],
  'Agents:': [addAgentCommands, addInstructionCommands, addGatewayCommands],
  'Models and money:': addModelCommands,
  'Upkeep:': [addConfigCommands, addHealthCommands],
};
for (const [heading, adders] of Object.entries(groups)) {
  program.commandsGroup(heading);
  for (const add of [adders].flat()) add(program);
}
program.helpCommand(true);
addCommonOptions(program);
program.commands.forEach(function showUsageAfterError(command) {
  const usage = () => `Usage: ${command.createHelp().commandUsage(command)}\n`;
  command.configureOutput({ outputError: (text, write) => write(text + usage()) });
  command.commands.forEach(showUsageAfterError);
});

// A reader such as `head` may close the pipe once it has enough.
process.stdout.on('error', (error) => process.exit(systemCode(error) === 'EPIPE' ? 0 : 1));

program.parseAsync().catch((error: unknown) => {
  if (!(error instanceof CommanderError)) {
    printFailure(failureOf(error), json);
    return;
  }
  if (error.exitCode === 0) return;
  const message =
    error.code === 'commander.help'
      ? 'Name a command. Add --help for the list.'
      : error.message.replace(/^error: /, '');
  if (json) printFailure({ code: 'bad-usage', message }, true);
  process.exitCode = 2;
});
