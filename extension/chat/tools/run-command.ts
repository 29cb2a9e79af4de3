import * as z from 'zod/mini';
import { codeBlock, writeNotice } from '../notices';
import type { ParticipantTurn } from '../participant-turn';
import type { Confirm } from './confirmations';
import { runInShell } from './shell';
import { parseInput, DECLINED, objectSchema, type Tool } from './tool';

const TIMEOUT_MINUTES = 10;
const Run = z.object({ command: z.string().check(z.minLength(1)) });

export function proposeCommand(command: string): string {
  return `Run this command?\n\n${codeBlock(command, 'sh')}`;
}

export function commandTool({ stream, signal }: ParticipantTurn, cwd: string, confirm: Confirm): Tool {
  return {
    name: 'run_command',
    description: `Run a shell command in the working folder, with no input, for up to ${TIMEOUT_MINUTES} minutes. The person confirms it first.`,
    inputSchema: objectSchema({ command: ['string', 'The command line'] }, 'command'),
    async run(input) {
      const { command } = parseInput(Run, input);
      if (!(await confirm(proposeCommand(command), 'Run'))) return DECLINED;
      stream.progress('Running…');
      const stop = new AbortController();
      const timer = setTimeout(() => stop.abort(), TIMEOUT_MINUTES * 60_000);
      signal.addEventListener('abort', () => stop.abort());
      const { code, output } = await runInShell(command, cwd, stop.signal).finally(() => clearTimeout(timer));
      signal.throwIfAborted();
      const ending = code === null ? 'Stopped before it finished' : `Exited with code ${code}`;
      writeNotice(stream, code === 0 ? '$(check) Ran the command' : `$(error) ${ending}`);
      return { output: `${ending}.\n${output}`, ok: code === 0 };
    },
  };
}
