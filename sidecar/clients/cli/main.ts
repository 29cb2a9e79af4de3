import { CommanderError } from 'commander';
import { failureOf, systemErrorCode } from '../../protocol/errors';
import { printFailure } from './action';
import { createProgram } from './program';

// Read before parsing, since an error in parsing must be printed as JSON too.
const json = process.argv.includes('--json');
const program = createProgram(json);

// A reader such as `head` may close the pipe once it has enough.
process.stdout.on('error', (error) => process.exit(systemErrorCode(error) === 'EPIPE' ? 0 : 1));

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
