import type { Command } from 'commander';
import type { CapState, Usage, UsageBill } from '../../protocol/models';
import { describeBill, formatCount, formatUsd, plural } from '../../protocol/wording';
import { action } from './action';
import { wholeNumber } from './arguments';
import { columns, lines } from './terminal';

export function addUsageCommand(program: Command): void {
  program
    .command('usage')
    .description('show spend by day, project and model, and the daily cap')
    .option('--days <n>', 'count only the last N days, today included', wholeNumber(1))
    .action(
      action(async ({ request }, { days }: { days?: number }) => {
        const data = await request('spend/usage', { days });
        return { data, text: `${describeSpend(data)}\n\n${describeCap(data.cap)}` };
      }),
    );
}

function describeSpend({ since, total, days, projects, models }: Usage): string {
  const period = since === undefined ? '' : ` since ${since}`;
  if (total.calls === 0) return `No model calls${period}.`;
  const table = <Row extends UsageBill>(heading: string, rows: Row[], label: (row: Row) => string) => [
    [heading, 'Calls', 'Input', 'Cached', 'Output', 'Thinking', 'Cost'],
    ...rows.map((row) => [label(row), ...cells(row)]),
    [],
  ];
  return lines(
    columns([
      ...table('Day', days, ({ day }) => day),
      ...table('Project', projects, ({ project }) => project || '(none)'),
      ...table('Model', models, ({ model }) => model),
    ]),
    `Total${period}: ${describeBill(total)}`,
    total.usd !== null &&
      total.unpricedCalls > 0 &&
      `The dollar figure leaves out ${plural(total.unpricedCalls, 'call')} with no price.`,
  );
}

function cells({ calls, tokens, usd, estimated, unpricedCalls }: UsageBill): string[] {
  const counts = [calls, tokens.input, tokens.cached, tokens.output, tokens.thinking].map(formatCount);
  const besides = unpricedCalls > 0 ? `, and ${plural(unpricedCalls, 'call')} with no price` : '';
  const cost = usd === null ? 'no price' : `${formatUsd(usd)}${besides}`;
  return [...counts, estimated ? `${cost} (estimated)` : cost];
}

/** The dollars used are left out until there are some, since an unpriced model did not cost nothing. */
function describeCap({ usd, requests, tokens, reached }: CapState): string {
  const used = ({ used: count, cap }: CapState['tokens']) => `${formatCount(count)} of ${formatCount(cap)}`;
  return lines(
    `Live walks today${reached ? ' have reached the daily cap, and new turns stay owed' : ', against the daily cap'}:`,
    usd.used > 0 && `  priced models: ${formatUsd(usd.used)} of ${formatUsd(usd.cap)}`,
    requests.used > 0 && `  unpriced models: ${used(requests)} requests, ${used(tokens)} tokens`,
    usd.used === 0 && requests.used === 0 && '  nothing used',
  );
}
