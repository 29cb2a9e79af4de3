import { homedir } from 'node:os';
import { amountProblem, parseAmount } from '../../sidecar/text/amounts';
import { formatUsd, plural } from '../../sidecar/wording/format';
import { CHANGE_CAP } from '../../webview/shared/fixes';
import type { Host } from '../host';
import { askText, notify } from './dialogs';

const LIMITS = {
  usd: { unit: 'Dollars', format: formatUsd },
  requests: { unit: 'Unpriced requests', format: (count: number) => plural(count, 'request') },
  tokens: { unit: 'Unpriced tokens', format: (count: number) => plural(count, 'token') },
};

/** Asks for a new value of the limit that holds live walks back, or of the dollar limit if none does. */
export async function changeDailyCap(host: Host): Promise<void> {
  const { cap } = await host.request('spend/usage', { days: 1 });
  const limit = cap.limit ?? 'usd';
  const { unit, format } = LIMITS[limit];
  const text = await askText(
    'Change the daily cap',
    `${unit} a day for live walks, in all projects together. They have used ${format(cap[limit].used)} today.`,
    { value: String(cap[limit].cap), validateInput: (typed) => amountProblem(typed, { whole: limit !== 'usd' }) },
  );
  const value = parseAmount(text) ?? cap[limit].cap;
  await host.request('config/set', { target: { cwd: host.target()?.cwd ?? homedir() }, name: `cap.${limit}`, value });
  const { reached } = (await host.request('spend/usage', { days: 1 })).cap;
  notify(
    `The daily cap is now ${format(value)}.${reached ? ' New turns still wait, since the next walk would not fit.' : ''}`,
    reached ? CHANGE_CAP : undefined,
  );
}
