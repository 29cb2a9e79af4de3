import { isAbsolute, resolve, win32 } from 'node:path';
import type { Command } from 'commander';
import { AGENTS, SOURCE_NAMES } from '../../../protocol/kinds';
import { plural } from '../../../wording/format';
import { action } from '../action';
import { offerDistillers } from './seat';
import { describeCoverage } from '../views/coverage-view';
import { columns, indent, joinLines } from '../terminal';
import { typedPath } from '../typed-paths';

const CONSENT_HELP = `
Turning a project on is your consent for Waymark to read the conversations that agents held in it, and to keep a copy
on this machine without tool output or credentials. Nothing is sent to a model until you seat one, and what was said
before now is sent only when you ingest it. The agents: ${AGENTS.map((agent) => SOURCE_NAMES[agent]).join(', ')}.`;

export function addProjectCommands(program: Command): void {
  program
    .command('on')
    .description('give consent, turn memory on for this project and copy its history')
    .addHelpText('after', CONSENT_HELP)
    .action(
      action(async (cli) => {
        const { request, target } = cli;
        const data = await request('projects/on', { target });
        const { project, history, seated } = data;
        const { server, memory, backup } = await request('sync/status', {
          target: { ...target, db: undefined, project: project.id },
        });
        const text = joinLines(
          `Memory is on for ${project.name}. It is kept on this machine, with credentials scrubbed.`,
          server && (memory || backup) && `It also goes, encrypted, to ${server.where}. See "waymark sync status".`,
          describeCoverage(history),
          !seated && (await offerDistillers(cli)),
          history.owed > 0 &&
            `${seated ? 'Next' : 'Then'}: "waymark ingest" distils the ${plural(history.owed, 'owed conversation')}.`,
        );
        return { data, text, warnings: history.warnings };
      }),
    );

  program
    .command('off')
    .description('turn memory off for this project; its notes are kept')
    .option('--all', 'withdraw consent, which turns every project off')
    .action(
      action(async ({ request, target }, { all }: { all?: boolean }) => {
        const data = await request('projects/off', { target, all });
        return {
          data,
          text: `Memory is off ${data.project ? `for ${data.project.name}` : 'everywhere'}. Nothing was deleted.`,
        };
      }),
    );

  const project = program.command('project').description('list projects, link a moved one, and assign history to one');

  project
    .command('list')
    .description('list the projects that have memory')
    .action(
      action(async ({ request }) => {
        const data = await request('projects/list', {});
        const rows = data.projects.map(({ name, on, id, folders }) => [
          name,
          on ? 'on' : 'off',
          id,
          folders.join(', '),
        ]);
        return { data, text: columns(rows) || 'No projects yet. Run "waymark on" in one.' };
      }),
    );

  project
    .command('link')
    .description("join this folder to another project's memory")
    .argument('<project>', "the other project's folder, name or id")
    .option('--force', "link even though this folder's own project has notes")
    .action(
      action(async ({ request, target }, to: string, { force }: { force?: boolean }) => {
        const data = await request('projects/link', { target, to, force });
        return {
          data,
          text: `This folder now shares the memory of ${data.name}. Run "waymark on" to let it fill from here.`,
        };
      }),
    );

  project
    .command('history')
    .description("show what the agents' histories hold for this project, and the folders that match no project")
    .action(
      action(async ({ request, target }) => {
        const data = await request('projects/history', { target });
        const rows = data.unmatched.map(({ folder, conversations, exists }) => [
          plural(conversations, 'conversation'),
          exists ? folder : `${folder} (gone)`,
        ]);
        const text = joinLines(
          describeCoverage({ ...data, unmatched: [] }),
          `Owed: ${plural(data.owed, 'conversation')}.`,
          rows.length > 0 &&
            `\nFolders that match no project. Take one with "waymark project assign FOLDER":\n${indent(columns(rows))}`,
        );
        return { data, text, warnings: data.warnings };
      }),
    );

  project
    .command('assign')
    .description('give this project the conversations that record some other folder')
    .argument('<folder>', 'the folder, as "waymark project history" shows it', typedPath)
    .option('--remove', 'stop taking new conversations from that folder')
    .action(
      action(async ({ request, target }, path: string, { remove }: { remove?: boolean }) => {
        const folder = isAbsolute(path) || win32.isAbsolute(path) ? path : resolve(path);
        const data = await request('projects/assign', { target, folder, remove });
        return { data, text: `Conversations held in ${folder} ${remove ? 'no longer' : 'now'} go to ${data.name}.` };
      }),
    );
}
