import type { Command } from 'commander';
import type { SettingInfo } from '../../../protocol/projects';
import { action, type CommandContext } from '../action';
import { columns } from '../terminal';

const formatValue = ({ value }: SettingInfo) => (typeof value === 'string' ? value : JSON.stringify(value));

async function setValue({ request, target }: CommandContext, name: string, value?: string) {
  const data = await request('config/set', { target, name, value });
  return { data, text: `${data.name} is now ${formatValue(data)}.` };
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
        const [named] = name === undefined ? [] : settings;
        if (named) return { data: named, text: formatValue(named) };
        return {
          data: { settings },
          text: columns(settings.map((setting) => [setting.name, formatValue(setting), setting.about])),
        };
      }),
    );

  config
    .command('set')
    .description('change a setting everywhere, or with --scope project or --project for one alone')
    .argument('<name>', "the setting's name")
    .argument('<value>', 'its new value; separate the items of a list with commas')
    .action(action((cli, name: string, value: string) => setValue(cli, name, value)));

  config
    .command('unset')
    .description('go back to the default')
    .argument('<name>', "the setting's name")
    .action(action((cli, name: string) => setValue(cli, name)));
}
