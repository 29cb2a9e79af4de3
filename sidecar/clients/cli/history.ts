import type { Command } from 'commander';
import { SOURCE_NAMES } from '../../protocol/kinds';
import { action } from './action';
import { columns, day } from './terminal';
import { conversationName } from './walks';

export function addHistoryCommands(program: Command): void {
  const history = program.command('history').description("list this project's conversations, and mark one private");

  history
    .command('list')
    .description('list the conversations, newest first')
    .action(
      action(async ({ request, target }) => {
        const data = await request('history/list', { target });
        const rows = data.conversations.map((one) => [
          one.id,
          day(one.date),
          SOURCE_NAMES[one.source],
          one.private ? 'private' : one.owed ? 'owed' : 'filed',
          one.title,
        ]);
        return { data, text: columns(rows) || 'No conversations here. "waymark on" brings in the history.' };
      }),
    );

  history
    .command('private')
    .description('keep a conversation from ever being walked')
    .argument('<conversation>', 'its id, the start of its id, or its transcript')
    .option('--undo', 'let it be walked again')
    .action(
      action(async ({ request, target }, given: string, { undo = false }: { undo?: boolean }) => {
        const data = await request('history/private', {
          target,
          conversation: conversationName(given),
          private: !undo,
        });
        const text = undo
          ? `"${data.title}" is no longer private.`
          : `"${data.title}" is private, and will reach no model. Notes already taken from it stay.`;
        return { data, text };
      }),
    );
}
