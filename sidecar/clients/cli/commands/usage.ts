import type { Command } from 'commander';
import type { GatewayTotals, GatewayUsage, CacheMiss } from '../../../protocol/gateway';
import type { CapState, Usage, UsageBill } from '../../../protocol/models';
import { describeBill, describeCost, formatCount, formatDuration, formatUsd, plural } from '../../../wording/format';
import { action } from '../action';
import { wholeNumber } from '../arguments';
import { columns, indent, joinLines } from '../terminal';

export function addUsageCommand(program: Command): void {
  program
    .command('usage')
    .description("show spend by day, project and model, the daily cap, and the gateway's cache hits")
    .option('--days <n>', 'count only the last N days, today included', wholeNumber(1))
    .action(
      action(async ({ request }, { days }: { days?: number }) => {
        const data = await request('spend/usage', { days });
        const gateway = await request('gateway/usage', { days });
        const parts = [describeSpend(data), describeCap(data.cap), ...describeGateway(gateway)];
        return { data: { ...data, gateway }, text: parts.join('\n\n') };
      }),
    );
}

function describeSpend({ since, total, days, projects, models }: Usage): string {
  const period = since === undefined ? '' : ` since ${since}`;
  if (total.calls === 0) return `No model calls${period}.`;
  const table = <Row extends UsageBill>(heading: string, rows: Row[], label: (row: Row) => string) => [
    [heading, 'Calls', 'Input', 'Cached', 'Output', 'Thinking', 'Cost'],
    ...rows.map((row) => [label(row), ...billCells(row)]),
    [],
  ];
  return joinLines(
    columns([
      ...table('Day', days, ({ day }) => day),
      ...table('Project', projects, ({ project }) => project || '(none)'),
      ...table('Model', models, ({ model }) => model),
    ]),
    `Total${period}: ${describeBill(total)}`,
    describeCost(total) !== undefined &&
      total.unpricedCalls > 0 &&
      `The dollar figure leaves out ${plural(total.unpricedCalls, 'call')} with no price.`,
  );
}

function billCells(bill: UsageBill): string[] {
  const { calls, tokens, estimated, unpricedCalls } = bill;
  const counts = [calls, tokens.input, tokens.cached, tokens.output, tokens.thinking].map(formatCount);
  const unpriced = unpricedCalls > 0 ? `, and ${plural(unpricedCalls, 'call')} with no price` : '';
  const cost = describeCost(bill)?.concat(unpriced) ?? 'no price';
  return [...counts, estimated ? `${cost} (estimated)` : cost];
}

/** Omits the dollar line when it is zero, which would suggest that calls to unpriced models were free. */
function describeCap({ usd, requests, tokens, reached }: CapState): string {
  const used = ({ used: count, cap }: CapState['tokens']) => `${formatCount(count)} of ${formatCount(cap)}`;
  return joinLines(
    `Live walks today${reached ? ' have reached the daily cap, and new turns stay owed' : ', against the daily cap'}:`,
    usd.used > 0 && `  priced models: ${formatUsd(usd.used)} of ${formatUsd(usd.cap)}`,
    requests.used > 0 && `  agents and unpriced models: ${used(requests)} requests, ${used(tokens)} tokens`,
    usd.used === 0 && requests.used === 0 && '  nothing used',
  );
}

function describeGateway({ total, models, misses }: GatewayUsage): string[] {
  if (total.requests === 0) return [];
  const row = ({ requests, reused, input, cached, hitRate }: GatewayTotals) => [
    ...[requests, reused, input, cached].map(formatCount),
    hitRate === null ? 'not reported' : `${(hitRate * 100).toFixed(1)}%`,
  ];
  const table = columns([
    ['Project', 'Model', 'Requests', 'Reused', 'Input', 'Cached', 'Hit rate'],
    ...models.map((totals) => [totals.project, totals.model || '(none)', ...row(totals)]),
    ...(models.length > 1 ? [['Total', '', ...row(total)]] : []),
  ]);
  const latest = misses.map((miss) => [
    new Date(miss.at).toLocaleString('sv').slice(0, 16),
    miss.project,
    miss.conversation?.slice(0, 8) ?? '',
    describeMiss(miss),
  ]);
  const heading = total.misses > misses.length ? `The latest of ${formatCount(total.misses)} misses:` : 'Misses:';
  return [
    joinLines('Through the gateway, in tokens that the provider reported:', indent(table)),
    ...(misses.length > 0 ? [joinLines(heading, indent(columns(latest)))] : []),
  ];
}

function describeMiss(miss: CacheMiss): string {
  if (miss.cause === 'prefix') return `the prefix first differed at ${miss.where}`;
  if (miss.cause === 'gap') return `no change was seen, after a gap of ${formatDuration(miss.seconds * 1000)}`;
  if (miss.cause === 'fallback') return `memory failed (${miss.code}), so the request went as it came`;
  return miss.cause === 'forgotten' ? 'a forgotten or rejected note was taken out' : 'a header turned memory off';
}
