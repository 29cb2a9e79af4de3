import type { Command } from 'commander';
import type { SettingInfo } from '../../protocol/projects';
import { action, type Cli } from './action';
import { columns } from './terminal';

const shown = ({ value }: SettingInfo) => (typeof value === 'string' ? value : JSON.stringify(value));

async function change({ request, target }: Cli, name: string, value?: string) {
  const data = await request('config/set', { target, name, value });
  return { data, text: `${data.name} is now ${shown(data)}.` };
}

export function addConfigCommands(program: Command): void {
  const config = program.command('config').description('read and change settings');

  config
    .command('get', { isDefault: true })
    .description('show one setting, or all of them')
    .argument('[name]', "the setting's name")
    .action(
      action(async ({ request, target }, name: string | undefined) => {
        const { settings } = await request('config/get', { target, name });
        const [only] = name === undefined ? [] : settings;
        if (only) return { data: only, text: shown(only) };
        return { data: { settings }, text: columns(settings.map((one) => [one.name, shown(one), one.about])) };
      }),
    );

  config
    .command('set')
    .description('change a setting everywhere, or with --scope project or --project for one alone')
    .argument('<name>', "the setting's name")
    .argument('<value>', 'its new value; separate the items of a list with commas')
    .action(action((cli, name: string, value: string) => change(cli, name, value)));

  config
    .command('unset')
    .description('go back to the default')
    .argument('<name>', "the setting's name")
    .action(action((cli, name: string) => change(cli, name)));
}
