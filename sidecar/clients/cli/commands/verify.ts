import { resolve } from 'node:path';
import { InvalidArgumentError, type Command } from 'commander';
import type { Share, VerifySummary } from '../../../protocol/verify';
import { describeBill, formatCount, plural } from '../../../wording/format';
import { action, CHECK_NOT_MET } from '../action';
import { toSidecarInput, wholeNumber } from '../arguments';
import { columns, joinLines, printStatus } from '../terminal';
import { typedPath } from '../typed-paths';

interface VerifyOptions {
  session: string;
  distiller?: string;
  budget?: number;
  labels?: string;
  judge?: string;
  min?: number;
}

const percent = (rate: number) => `${Number((rate * 100).toFixed(1))}%`;
const describeShare = ({ count, of, rate }: Share) =>
  rate === null ? 'none to count' : `${formatCount(count)} of ${formatCount(of)} (${percent(rate)})`;

function describeSummary(summary: VerifySummary): string {
  const { conversations, tokensAdded, latencyMs, relevance, incorrectReuse, outcomes, bill } = summary;
  const rows = [
    ['Turns given a block', describeShare(summary.recalled)],
    ['Turns given more than standing notes', describeShare(summary.matched)],
    ['Prompt tokens added', `about ${formatCount(tokensAdded.total)}, or ${Math.round(tokensAdded.mean)} a turn`],
    ['Latency', `median ${latencyMs.median} ms, p95 ${latencyMs.p95} ms`],
    ['Blocks that came out cleanly', describeShare(summary.clean)],
    relevance && ['Relevant blocks', describeShare(relevance)],
    incorrectReuse && ['Incorrect reuse', describeShare(incorrectReuse)],
    outcomes && ['Tasks done with the block', describeShare(outcomes.with)],
    outcomes && ['Tasks done without it', describeShare(outcomes.without)],
    ['Cost', describeBill(bill)],
    ['Input', `sha256:${summary.checksum}`],
  ];
  return joinLines(
    `Waymark ${summary.version} filed ${plural(conversations.filed, 'conversation')} as ${plural(summary.notes, 'note')} with ${summary.distiller}, ` +
      `and replayed ${plural(summary.turns, 'turn')} of the newest ${formatCount(conversations.replayed)}.`,
    columns(rows.filter((row) => row !== undefined)),
    !relevance && 'This does not say whether the notes were right. For that, add --labels or --judge.',
  );
}

/** Parses "0.7" and "70%". A bare 70 could be meant either way, so it is refused. */
function parseShare(text: string): number {
  const [, digits, sign] = /^(\d+\.?\d*|\.\d+)\s*(%?)$/.exec(text.trim()) ?? [];
  const value = Number(digits) / (sign ? 100 : 1);
  if (value <= 1) return value;
  throw new InvalidArgumentError('Give a share from 0 to 1, such as 0.7, or a percentage, such as 70%.');
}

export function addVerifyCommand(program: Command): void {
  program
    .command('verify')
    .description('measure recall on your own history, in a scratch store; prints a TSV row for each replayed turn')
    .requiredOption(
      '--session <dir>',
      'a folder of transcripts: the older are filed, and the newest 30% replayed',
      typedPath,
    )
    .option('--distiller <name>', 'a model to file them with, whose calls are billed (default: builtin)')
    .option('--budget <bytes>', 'the largest block (default: 4096)', wholeNumber(0))
    .option('--labels <file>', 'your verdicts: this table with its last columns filled in, or JSON Lines', typedPath)
    .option('--judge <model>', 'a model that gives the verdicts, whose calls are billed')
    .option(
      '--min <share>',
      'exit 3 below this share of relevant blocks, or with no verdicts, of turns given one',
      parseShare,
    )
    .action(
      action(async ({ request }, { session, distiller, budget: budgetBytes, labels, judge, min }: VerifyOptions) => {
        const { failure, ...data } = await request('recall/verify', {
          session: resolve(session),
          distiller,
          budgetBytes,
          judge,
          labels: labels === undefined ? undefined : await toSidecarInput(labels),
        });
        const { toTsv } = await import('../views/verify-table');
        const { relevance, recalled } = data.summary;
        const reached = (relevance ?? recalled).rate ?? 0;
        const met = min === undefined || reached >= min;
        const measure = relevance ? 'relevant blocks' : 'turns given a block';
        printStatus(
          joinLines(
            describeSummary(data.summary),
            !met && `The share of ${measure}, ${percent(reached)}, is below the minimum of ${percent(min)}.`,
          ),
        );
        return {
          data: { ...data, met },
          text: toTsv(data),
          verbatim: true,
          warnings: data.warnings,
          failure,
          exitCode: met ? 0 : CHECK_NOT_MET,
        };
      }),
    );
}
