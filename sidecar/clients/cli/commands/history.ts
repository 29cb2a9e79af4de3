import type { Command } from 'commander';
import { WaymarkError } from '../../../protocol/errors';
import { plural } from '../../../wording/format';
import { describeFailure } from '../../../wording/fixes';
import { describeHandoff } from '../../../wording/handoff';
import { action } from '../action';
import { conversationName, wholeNumber } from '../arguments';
import { describeConversation, conversationRow } from '../views/conversation-view';
import { columns, confirm, indent, isInteractive, joinLines } from '../terminal';
import { describePrivacy } from '../../../wording/privacy';

const CONVERSATION_ARGUMENT = ['<conversation>', 'its id, the start of its id, or its transcript'] as const;

export function addHistoryCommands(program: Command): void {
  program
    .command('handoff')
    .description('print what a conversation did and left, to read or to paste into another agent')
    .argument('[conversation]', `${CONVERSATION_ARGUMENT[1]} (default: the latest work, on this branch if it has any)`)
    .action(
      action(async ({ request, target }, name: string | undefined) => {
        const data = await request('history/handoff', { target, conversation: name && conversationName(name) });
        return { data, text: describeHandoff(data) };
      }),
    );

  const history = program
    .command('history')
    .description("browse, search, copy and delete this project's conversations");

  history
    .command('list')
    .description('list the conversations, newest first')
    .action(
      action(async ({ request, target }) => {
        const data = await request('history/list', { target });
        const rows = data.conversations.map(conversationRow);
        return { data, text: columns(rows) || 'No conversations here. "waymark on" brings in the history.' };
      }),
    );

  history
    .command('show')
    .description('print one, with what was recalled and filed at each turn')
    .argument(...CONVERSATION_ARGUMENT)
    .action(
      action(async ({ request, target }, name: string) => {
        const { conversation } = await request('history/show', { target, conversation: conversationName(name) });
        const shown = conversation ? [conversation] : [];
        const conversations = shown.map((item) => ({
          ...item,
          messages: item.turns.flatMap(({ number, messages }) =>
            messages.map((message) => ({ ...message, turn: number })),
          ),
          turns: item.turns.map(({ messages, ...turn }) => turn),
        }));
        return { data: { conversations }, text: joinLines(...shown.map(describeConversation)) };
      }),
    );

  history
    .command('search')
    .description('find them by words, "quoted phrases" or a whole question, best first')
    .argument('[words...]')
    .option('--query <text>', 'the words, as an option')
    .option('--limit <n>', 'the most to list', wholeNumber(1), 50)
    .action(
      action(async ({ request, target }, words: string[], options: { query?: string; limit: number }) => {
        const query = [options.query ?? '', ...words].join(' ').trim();
        if (query === '') throw new WaymarkError('bad-usage', 'Give some words to search for.');
        const data = await request('history/search', { target, query, limit: options.limit });
        const rows = columns(data.conversations.map(conversationRow)).split('\n');
        const found = data.conversations.map(({ excerpt }, index) =>
          joinLines(rows[index], excerpt && indent(excerpt)),
        );
        const warnings = data.more ? ['More conversations match. Add a word, or raise --limit.'] : [];
        return { data, text: joinLines(...found) || 'No conversation matches.', warnings };
      }),
    );

  history
    .command('rename')
    .description('give one a title')
    .argument(...CONVERSATION_ARGUMENT)
    .argument('<title...>')
    .action(
      action(async ({ request, target }, name: string, words: string[]) => {
        const conversation = conversationName(name);
        const renamed = await request('history/rename', { target, conversation, title: words.join(' ') });
        return { data: { conversations: [renamed] }, text: `Renamed it "${renamed.title}".` };
      }),
    );

  history
    .command('clone')
    .description('copy one, to be continued in @waymark')
    .argument(...CONVERSATION_ARGUMENT)
    .option('--turn <n>', 'the last turn to copy (default: all)', wholeNumber(1))
    .action(
      action(async ({ request, target }, name: string, { turn }: { turn?: number }) => {
        const copy = await request('history/clone', { target, conversation: conversationName(name), turn });
        const text = `Made "${copy.title}". To go on with it, send this in the editor's chat:\n  @waymark /continue ${copy.id}`;
        return { data: { conversations: [copy] }, text };
      }),
    );

  history
    .command('delete')
    .description("erase Waymark's copy of one for good, and never import it again")
    .argument(...CONVERSATION_ARGUMENT)
    .option('--forget-notes', 'also forget the notes that came only from it, unless pinned, edited or shared')
    .option('--keep-notes', 'keep them without asking, as it does when there is no terminal')
    .action(
      action(async ({ request, target, json }, name: string, flags: { forgetNotes?: true; keepNotes?: true }) => {
        if (flags.forgetNotes && flags.keepNotes)
          throw new WaymarkError('bad-usage', 'Give --forget-notes or --keep-notes, not both.');
        const plan = await request('history/delete', { target, conversation: conversationName(name), dryRun: true });
        const shouldAsk = plan.notes.length > 0 && !flags.keepNotes && !json && isInteractive();
        const question = `Also forget the ${plural(plan.notes.length, 'note')} from it alone (${plan.notes.join(', ')})?`;
        const forgetNotes = flags.forgetNotes ?? (shouldAsk && (await confirm(question)));
        const { conversation, ...deleted } = await request('history/delete', {
          target,
          conversation: plan.conversation.key,
          forgetNotes,
        });
        const { notes, forgotten, kept, sharedWith } = deleted;
        const text = joinLines(
          `Deleted "${conversation.title}".${conversation.path ? ` ${conversation.path} is untouched.` : ''}`,
          notes.length > 0 && `${forgotten ? 'Forgot' : 'Kept'} the notes that came only from it: ${notes.join(', ')}.`,
          kept.length > 0 && `Kept those that are pinned, edited or shared: ${kept.join(', ')}.`,
          sharedWith.length > 0 && `Some of its turns remain in "${sharedWith.join('", "')}".`,
        );
        return {
          data: { conversations: [conversation], ...deleted },
          text,
          warnings: deleted.pending?.map(describeFailure),
        };
      }),
    );

  history
    .command('private')
    .description('keep a conversation from ever being walked')
    .argument(...CONVERSATION_ARGUMENT)
    .option('--undo', 'let it be walked again')
    .action(
      action(async ({ request, target }, name: string, { undo = false }: { undo?: boolean }) => {
        const data = await request('history/private', {
          target,
          conversation: conversationName(name),
          private: !undo,
        });
        const text = describePrivacy(data.title, !undo);
        return { data, text, warnings: data.pending?.map(describeFailure) };
      }),
    );
}
