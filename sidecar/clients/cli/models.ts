import { Argument, type Command } from 'commander';
import { action } from './action';

export function addModelCommands(program: Command): void {
  program
    .command('seat')
    .description('choose the distiller')
    .addArgument(
      new Argument('<seat>', 'Secondary is used only while Primary is empty').choices(['primary', 'secondary']),
    )
    .argument('<name>', "a model's name, builtin or none")
    .action(
      action(async ({ request }, seat: 'primary' | 'secondary', name: string) => ({
        data: await request('models/seat', { seat, name }),
        text: `The ${seat} seat is now ${name}.`,
      })),
    );
}
