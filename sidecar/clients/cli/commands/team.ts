import { userInfo } from 'node:os';
import type { Command } from 'commander';
import { plural } from '../../../wording/format';
import { describeFailure } from '../../../wording/fixes';
import { action } from '../action';
import { passphraseWarnings, readSecrets, URL_DESCRIPTION } from './sync-secrets';
import { describeSyncStatus } from '../views/sync-view';
import { columns } from '../terminal';

export function addTeamCommands(program: Command): void {
  const team = program.command('team').description('share chosen notes with teammates');

  team
    .command('join')
    .description(
      "join this project to a team's space, or create it; asks for its passphrase, or reads it from standard input",
    )
    .argument('<url>', URL_DESCRIPTION)
    .argument('<space>', "the space's name, in lower-case letters, digits and underscores")
    .option('--as <name>', 'the author that teammates see (default: your login name)')
    .action(
      action(async ({ request, target }, url: string, space: string, options: { as?: string }) => {
        const secrets = await readSecrets(url);
        const data = await request('team/join', {
          target,
          ...secrets,
          space,
          author: options.as ?? userInfo().username,
        });
        const done = `${data.created ? 'Created' : 'Joined'} ${space}. Nothing of yours goes there until "waymark team share NAME".`;
        return {
          data,
          text: `${done}\n\n${describeSyncStatus(data)}`,
          warnings: passphraseWarnings(secrets.passphrase, data.created),
        };
      }),
    );

  const verbs = {
    share: ['give notes to the team', 'Shared'],
    unshare: ['take notes back from the team', 'Took back'],
  } as const;
  for (const verb of ['share', 'unshare'] as const) {
    const [description, pastTense] = verbs[verb];
    team
      .command(verb)
      .description(description)
      .argument('<names...>', "the notes' names")
      .action(
        action(async ({ request, target }, names: string[]) => {
          const data = await request(`team/${verb}`, { target, names });
          const warnings = data.failure
            ? [`The team will see this after the next sync. ${describeFailure(data.failure)}`]
            : [];
          return { data, text: `${pastTense} ${plural(names.length, 'note')}.`, warnings };
        }),
      );
  }

  team
    .command('list', { isDefault: true })
    .description("show what you share, and teammates' notes")
    .action(
      action(async ({ request, target }) => {
        const data = await request('team/list', { target });
        const rows = data.notes.map(({ name, own, author, outdated, description }) => [
          name,
          own ? 'you' : author,
          `${outdated ? '[changed here since] ' : ''}${description}`,
        ]);
        return { data, text: columns(rows) || 'Nothing is shared yet. "waymark team share NAME" shares a note.' };
      }),
    );

  team
    .command('leave')
    .description("leave the team, and remove teammates' notes from this machine")
    .option('--erase', 'take back the notes that you shared')
    .action(
      action(async ({ request, target }, { erase = false }: { erase?: boolean }) => {
        const data = await request('team/leave', { target, erase });
        return {
          data,
          text: `Left the team. The notes that you shared ${erase ? 'were taken back' : 'stay with it'}.`,
        };
      }),
    );
}
