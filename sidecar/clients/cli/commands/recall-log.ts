import type { Command } from 'commander';
import { withFix } from '../../../wording/fixes';
import type { ConsideredNote, Explanation, RecallRecord } from '../../../protocol/evidence';
import { describeFailure, describeFallback } from '../../../wording/fixes';
import { action } from '../action';
import { wholeNumber } from '../arguments';
import { columns, indent, joinLines } from '../terminal';
import { openingLine } from '../../../text/shorten';

const QUERY_SHOWN_CHARS = 100;

const quoted = (query: string) => `"${openingLine(query, QUERY_SHOWN_CHARS)}"`;

function describeRecall(record: RecallRecord, full: boolean): string {
  const { id, at, conversation, event, query, notes, passedOver, block, failure } = record;
  const row = (sign: string) => (note: ConsideredNote) => [
    sign,
    note.name,
    note.score ? note.score.toFixed(2) : '',
    note.because,
  ];
  const rows = [...notes.map(row('+')), ...(full ? passedOver.map(row('-')) : [])];
  const facts = [
    conversation
      ? `${event} in ${conversation.source} ${conversation.id}${conversation.subagent ? `, subagent ${conversation.subagent}` : ''}`
      : event,
    `${Buffer.byteLength(block)} of ${record.budgetBytes} bytes`,
    `${record.elapsedMs} ms`,
    ...(record.shadow ? ['shadow'] : []),
  ];
  const details = joinLines(
    query !== '' && quoted(query),
    failure ? `Failed: ${describeFailure(failure)}` : notes.length === 0 && 'Nothing was given.',
    describeFallback(record),
    rows.length > 0 && columns(rows),
    full && block !== '' && block,
  );
  return `${at.slice(0, 19)}Z  ${id}  ${facts.join(', ')}\n${indent(details)}`;
}

function describeExplanation({ name, recalled, because, score, query, recall, fix }: Explanation): string {
  const verb = recall && !recall.shadow ? (recalled ? 'was' : 'was not') : recalled ? 'would be' : 'would not be';
  return joinLines(
    withFix(`${name} ${verb} recalled: ${because.replace(/\.$/, '')}.`, fix),
    query !== '' && `Query: ${quoted(query)}`,
    score !== undefined && `Score: ${score.toFixed(2)}`,
    recall && `Recall: ${recall.id}, at ${recall.at.slice(0, 19)}Z${recall.shadow ? ', in shadow mode' : ''}`,
  );
}

export function addRecallLogCommands(program: Command): void {
  program
    .command('recalls')
    .description('show the recall log, newest first')
    .option('--conversation <id>', "only this conversation's")
    .option('--limit <n>', 'the most recalls to show', wholeNumber(1), 10)
    .option('--full', 'add the notes that were passed over, and the exact block')
    .action(
      action(
        async (
          { request, target },
          { conversation: id, limit, full = false }: { conversation?: string; limit: number; full?: boolean },
        ) => {
          const data = await request('recall/log', {
            target,
            limit,
            conversation: id === undefined ? undefined : { id },
          });
          return {
            data,
            text:
              data.recalls.map((record) => describeRecall(record, full)).join('\n\n') ||
              'No recall has been logged here.',
          };
        },
      ),
    );

  program
    .command('why')
    .description('say why a note was or was not recalled for the latest prompt')
    .argument('<name>', "the note's name")
    .showHelpAfterError('Name the note: waymark why NAME. "waymark recalls" shows what the latest prompts were handed.')
    .option('--query <text>', 'try this prompt now')
    .option('--recall <id>', 'explain this entry of "waymark recalls"')
    .action(
      action(async ({ request, target }, name: string, { query, recall }: { query?: string; recall?: string }) => {
        const data = await request('recall/why', { target, name, query, recall });
        return { data, text: describeExplanation(data) };
      }),
    );
}
