import type { Usage } from '../../sidecar/protocol/models';
import { describeBill, formatCount, formatUsd, plural } from '../../sidecar/wording/format';
import { formatDay } from '../dates';
import { useQuery } from '../hooks';
import { Problem } from '../components/status-messages';
import { NumberSetting } from './number-setting';
import { Section } from './section';
import type { PanelSettings } from './use-settings';
import { CHART_DAYS, spendDays } from './spend-days';

const CAPS = [
  ['cap.usd', 'Daily cap, in dollars'],
  ['cap.requests', 'Unpriced requests a day'],
  ['cap.tokens', 'Unpriced tokens a day'],
] as const;

export function Spend({ settings }: { settings: PanelSettings }) {
  const { data: usage, failure } = useQuery('spend/usage', { days: CHART_DAYS });
  return (
    <Section
      title="Spend"
      about="For every project. The cap holds live walks; a run has its own budget. An agent’s calls count as unpriced."
    >
      <Problem failure={failure} />
      {usage &&
        (usage.total.calls > 0 ? (
          <Chart usage={usage} />
        ) : (
          <p class="muted">No model has been called in the last {CHART_DAYS} days.</p>
        ))}
      <div class="row fields">
        {CAPS.map(([name, label]) => (
          <NumberSetting key={name} {...{ settings, name, label }} where="everywhere" />
        ))}
      </div>
      {usage && (
        <p class="muted">
          Live walks today: {formatUsd(usage.cap.usd.used)}, {plural(usage.cap.requests.used, 'unpriced request')} and{' '}
          {plural(usage.cap.tokens.used, 'unpriced token')}.
        </p>
      )}
      {usage?.cap.reached && (
        <Problem
          tone="warning"
          failure={{
            code: 'cap-reached',
            message: 'The cap is reached. New turns wait until midnight, or until you raise it.',
          }}
        />
      )}
    </Section>
  );
}

function Chart({ usage }: { usage: Usage }) {
  const { unit, days } = spendDays(usage);
  const most = Math.max(...days.map(({ amount }) => amount));
  return (
    <figure class="chart">
      <figcaption>
        Last {CHART_DAYS} days: {describeBill(usage.total)}
      </figcaption>
      <div class="scale muted" aria-hidden="true">
        {unit === 'usd' ? formatUsd(most) : `${formatCount(most)} tokens`}
      </div>
      <ol aria-label="Spend by day">
        {days.map(({ date, bill, amount }) => {
          const label = `${formatDay(date)}: ${describeBill(bill)}`;
          return (
            <li key={date.getTime()} title={label} aria-label={label} aria-hidden={bill.calls === 0}>
              {amount > 0 && <div style={{ height: `${(amount / most) * 100}%` }} />}
            </li>
          );
        })}
      </ol>
      <div class="row spread muted" aria-hidden="true">
        <span>{days[0] && formatDay(days[0].date)}</span>
        <span>Today</span>
      </div>
    </figure>
  );
}
