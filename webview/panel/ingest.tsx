import { useRef, useState } from 'preact/hooks';
import { SOURCE_NAMES } from '../../sidecar/protocol/kinds';
import type { ModelInfo } from '../../sidecar/protocol/models';
import type { Coverage } from '../../sidecar/protocol/projects';
import type { RunPlan } from '../../sidecar/protocol/runs';
import { describeCost, describeTokens, formatCount, plural } from '../../sidecar/wording/format';
import { formatSpan } from '../dates';
import { request, run } from '../extension-api';
import { useAction, useProject, useQuery } from '../hooks';
import { Button, Icon, NumberField, Select } from '../components/controls';
import { Problem } from '../components/status-messages';
import { seatInSentence, seatName } from '../shared/labels';
import { RunCard } from './run-card';
import { Section } from './section';
import type { PanelSettings } from './use-settings';

const ORDERS = [
  ['oldest', 'Oldest first'],
  ['newest', 'Newest first'],
] as const;

export function Ingest({ settings, models }: { settings: PanelSettings; models: ModelInfo[] }) {
  const { run: latest } = useProject().status;
  return (
    <Section title="Ingest" about="Distils this project’s past conversations into notes.">
      {!latest?.active && <Start {...{ settings, models }} />}
      {latest && <RunCard run={latest} />}
    </Section>
  );
}

function Start({ settings, models }: { settings: PanelSettings; models: ModelInfo[] }) {
  const { target, status } = useProject();
  const seat = [status.seats.primary, status.seats.secondary].find((name) => name !== 'none');
  const [budgets, setBudgets] = useState<{ budgetUsd?: number; budgetRequests?: number }>({});
  const { perform, busy, failure } = useAction();

  // Pricing reads every owed conversation, so it is done again only when the price can have changed.
  const basis = JSON.stringify([
    status.pid,
    status.owed,
    status.conversations,
    seat,
    models,
    settings.values['walk.tools'],
  ]);
  const planned = useQuery('run/plan', status.on && seat ? { target } : undefined, basis);
  const found = useQuery('projects/history', status.on && !seat ? { target } : undefined, basis);
  const plan = !planned.failure && planned.data?.distiller === seat ? planned.data : undefined;
  const owed = plan?.owed ?? status.owed;
  const history = plan?.history ?? found.data;
  const unit = !plan?.estimate.calls ? undefined : plan.estimate.usd === null ? 'budgetRequests' : 'budgetUsd';
  const fields = useRef<HTMLDivElement>(null);

  function start() {
    // A budget that could not be read must not become no budget.
    if (fields.current?.querySelector<HTMLInputElement>('input:invalid')?.reportValidity() === false) return;
    perform(() => request('run/start', { target, interactive: true, ...(unit && { [unit]: budgets[unit] }) }));
  }

  return (
    <>
      <div class="row">
        <Button
          look="primary"
          describedBy="ingest-note"
          disabled={busy === true || !plan || owed === 0}
          onPress={start}
        >
          {owed > 0 ? `Ingest ${formatCount(owed)} into memory` : 'Ingest into memory'}
        </Button>
        <span id="ingest-note" class="muted" role="status">
          {!status.on ? (
            <>
              Memory is off.{' '}
              <Button look="link" onPress={() => run('waymark.turnOn')}>
                Turn it on
              </Button>
            </>
          ) : !seat ? (
            <>
              No seat is set.{' '}
              <Button look="link" onPress={() => run('waymark.chooseDistiller')}>
                Choose a distiller
              </Button>
            </>
          ) : plan ? (
            <>
              {describePrice(plan)}{' '}
              {owed === 0 && status.conversations > 0 && (
                <Button look="link" onPress={() => run('waymark.ingest', { redo: true })}>
                  Ingest again with {seatInSentence(seat)}…
                </Button>
              )}
            </>
          ) : planned.failure ? (
            'The run could not be priced.'
          ) : (
            'Counting and pricing…'
          )}
        </span>
      </div>
      <Problem failure={failure ?? planned.failure ?? found.failure} />
      <div ref={fields} class="row fields">
        <label class="field">
          <span>Order</span>
          <Select
            label="Order"
            value={settings.values['ingest.order']}
            options={ORDERS}
            onChange={(order) => settings.set('ingest.order', order, 'everywhere')}
          />
        </label>
        <NumberField
          label="Pause, in seconds"
          max={3600}
          value={settings.values['ingest.pauseSeconds']}
          onChange={(seconds) => settings.set('ingest.pauseSeconds', seconds, 'everywhere')}
        />
        {unit && (
          <NumberField
            key={unit}
            label={unit === 'budgetUsd' ? 'Budget, in dollars' : 'Budget, in requests'}
            placeholder="None"
            whole={unit === 'budgetRequests'}
            value={budgets[unit]}
            onChange={(budget) => setBudgets({ [unit]: budget })}
          />
        )}
      </div>
      {history && <History history={history} />}
    </>
  );
}

function describePrice({ owed, estimate, distiller }: RunPlan): string {
  if (owed === 0) return 'Nothing is owed.';
  if (estimate.calls === 0)
    return distiller === 'builtin' ? 'Free, with the built-in extractor.' : 'It needs no model calls.';
  const cost = describeCost(estimate);
  const price = cost
    ? `About ${cost}${estimate.usd === null ? ',' : ''} with ${seatName(distiller)}`
    : `No price on file for ${seatName(distiller)}`;
  return `${price} (${plural(estimate.calls, 'call')}; tokens: ${describeTokens(estimate)}).`;
}

function History({ history: { agents, unmatched, warnings } }: { history: Coverage }) {
  return (
    <div class="muted">
      {agents.length === 0 && <p>No agent has recorded a conversation in this project yet.</p>}
      {agents.map(({ agent, conversations, from, to }) => (
        <p key={agent}>
          {SOURCE_NAMES[agent]}: {plural(conversations, 'conversation')}, {formatSpan(from, to)}
        </p>
      ))}
      {unmatched.length > 0 && (
        <p>
          Other conversations are in {plural(unmatched.length, 'folder')} with no project.{' '}
          <Button look="link" onPress={() => run('waymark.assignFolder')}>
            Assign a folder
          </Button>
        </p>
      )}
      {warnings.length > 0 && (
        <details>
          <summary>
            <Icon name="chevron-right" /> {plural(warnings.length, 'part')} could not be read
          </summary>
          {warnings.map((warning) => (
            <p key={warning} class="text">
              {warning}
            </p>
          ))}
        </details>
      )}
    </div>
  );
}
