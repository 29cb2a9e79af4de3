import type { Command } from 'commander';
import { WaymarkError } from '../../protocol/errors';
import { plural } from '../../wording/format';
import { action } from './action';
import { wholeNumber } from './arguments';
import { describeConversation, rowOf } from './conversation-text';
import { columns, confirm, indent, isInteractive, lines } from './terminal';
import { conversationName } from './walks';

const CONVERSATION = ['<conversation>', 'its id, the start of its id, or its transcript'] as const;

export function addHistoryCommands(program: Command): void {
  const history = program
    .command('history')
    .description("browse, search, copy and delete this project's conversations");

  history
    .command('list')
    .description('list the conversations, newest first')
    .action(
      action(async ({ request, target }) => {
        const data = await request('history/list', { target });
        const rows = data.conversations.map(rowOf);
        return { data, text: columns(rows) || 'No conversations here. "waymark on" brings in the history.' };
      }),
    );

  history
    .command('show')
    .description('print one, with what was recalled and filed at each turn')
    .argument(...CONVERSATION)
    .action(
      action(async ({ request, target }, given: string) => {
        const { conversation } = await request('history/show', { target, conversation: conversationName(given) });
        const shown = conversation ? [conversation] : [];
        const conversations = shown.map((one) => ({
          ...one,
          messages: one.turns.flatMap(({ number, messages }) => messages.map((said) => ({ ...said, turn: number }))),
          turns: one.turns.map(({ messages, ...turn }) => turn),
        }));
        return { data: { conversations }, text: lines(...shown.map(describeConversation)) };
      }),
    );

  history
    .command('search')
    .description('find those that hold every word or "quoted phrase", newest first')
    .argument('[words...]')
    .option('--query <text>', 'the words, as an option')
    .option('--limit <n>', 'the most to list', wholeNumber(1), 50)
    .action(
      action(async ({ request, target }, words: string[], options: { query?: string; limit: number }) => {
        const query = [options.query ?? '', ...words].join(' ').trim();
        if (query === '') throw new WaymarkError('bad-usage', 'Give some words to search for.');
        const data = await request('history/search', { target, query, limit: options.limit });
        const rows = columns(data.conversations.map(rowOf)).split('\n');
        const found = data.conversations.map(({ excerpt }, at) => lines(rows[at], excerpt && indent(excerpt)));
        const warnings = data.more ? ['More conversations match. Add a word, or raise --limit.'] : [];
        return { data, text: lines(...found) || 'No conversation holds that.', warnings };
      }),
    );

  history
    .command('rename')
    .description('give one a title')
    .argument(...CONVERSATION)
    .argument('<title...>')
    .action(
      action(async ({ request, target }, given: string, words: string[]) => {
        const conversation = conversationName(given);
        const renamed = await request('history/rename', { target, conversation, title: words.join(' ') });
        return { data: { conversations: [renamed] }, text: `Renamed it "${renamed.title}".` };
      }),
    );

  history
    .command('clone')
    .description('copy one, to be continued in @waymark')
    .argument(...CONVERSATION)
    .option('--turn <n>', 'the last turn to copy (default: all)', wholeNumber(1))
    .action(
      action(async ({ request, target }, given: string, { turn }: { turn?: number }) => {
        const copy = await request('history/clone', { target, conversation: conversationName(given), turn });
        const text = `Made "${copy.title}". To go on with it, send this in the editor's chat:\n  @waymark /continue ${copy.id}`;
        return { data: { conversations: [copy] }, text };
      }),
    );

  history
    .command('delete')
    .description("erase Waymark's copy of one for good, and never import it again")
    .argument(...CONVERSATION)
    .option('--forget-notes', 'also forget the notes that came only from it')
    .option('--keep-notes', 'keep them without asking, as it does when there is no terminal')
    .action(
      action(async ({ request, target, json }, given: string, flags: { forgetNotes?: true; keepNotes?: true }) => {
        if (flags.forgetNotes && flags.keepNotes)
          throw new WaymarkError('bad-usage', 'Give --forget-notes or --keep-notes, not both.');
        const plan = await request('history/delete', { target, conversation: conversationName(given), dryRun: true });
        const asks = plan.notes.length > 0 && !flags.keepNotes && !json && isInteractive();
        const question = `Also forget the ${plural(plan.notes.length, 'note')} from it alone (${plan.notes.join(', ')})?`;
        const forgetNotes = flags.forgetNotes ?? (asks && (await confirm(question)));
        const { conversation, ...done } = await request('history/delete', {
          target,
          conversation: plan.conversation.key,
          forgetNotes,
        });
        const { notes, forgotten, sharedWith } = done;
        const text = lines(
          `Deleted "${conversation.title}".${conversation.path ? ` ${conversation.path} is untouched.` : ''}`,
          notes.length > 0 && `${forgotten ? 'Forgot' : 'Kept'} the notes that came only from it: ${notes.join(', ')}.`,
          sharedWith.length > 0 && `Some of its turns remain in "${sharedWith.join('", "')}".`,
        );
        return { data: { conversations: [conversation], ...done }, text };
      }),
    );

  history
    .command('private')
    .description('keep a conversation from ever being walked')
    .argument(...CONVERSATION)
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
