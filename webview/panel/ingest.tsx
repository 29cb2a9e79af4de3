import { SOURCE_NAMES } from '../../sidecar/protocol/kinds';
import type { ModelInfo } from '../../sidecar/protocol/models';
import type { Coverage } from '../../sidecar/protocol/projects';
import type { RunPlan } from '../../sidecar/protocol/runs';
import { formatCount, plural } from '../../sidecar/wording/format';
import { describeLeft, describeSpentSoFar } from '../../sidecar/wording/runs';
import { formatSpan } from '../dates';
import { request, run } from '../extension-api';
import { useAction, useProject, useQuery, type LoadState } from '../hooks';
import { Button, Icon, Select } from '../components/controls';
import { Problem } from '../components/status-messages';
import { seatInSentence } from '../shared/labels';
import { describePrice } from '../shared/run-labels';
import { useBudget } from './budget-field';
import { NumberSetting } from './number-setting';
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

/** Offers what the last run left and what is owed, each with its price, above the one budget that both obey. */
function Start({ settings, models }: { settings: PanelSettings; models: ModelInfo[] }) {
  const { target, status } = useProject();
  const seat = [status.seats.primary, status.seats.secondary].find((name) => name !== 'none');
  const { perform, busy, failure } = useAction();
  const unfinished = status.run?.controls.includes('continue') ? status.run : undefined;
  const offersNew = !unfinished || status.owed > (unfinished.kind === 'ingest' ? unfinished.left : 0);

  // Pricing reads every owed conversation, so it is done again only when the price can have changed.
  const basis = JSON.stringify([
    status.pid,
    status.owed,
    status.conversations,
    [unfinished?.id, unfinished?.left],
    seat,
    models,
    settings.values['walk.tools'],
  ]);
  const params = status.on && seat ? { target } : undefined;
  const planned = useQuery('run/plan', offersNew ? params : undefined, basis);
  const plannedRest = useQuery('run/planRest', unfinished && params, basis);
  const found = useQuery('projects/history', status.on && !seat ? { target } : undefined, basis);
  const [plan, rest] = [planned, plannedRest].map((one) =>
    !one.failure && one.data?.distiller === seat ? one.data : undefined,
  );
  const owed = plan?.owed ?? status.owed;
  const history = plan?.history ?? rest?.history ?? found.data;
  const remembered = {
    budgetUsd: settings.values['ingest.budgetUsd'] ?? undefined,
    budgetRequests: settings.values['ingest.budgetRequests'] ?? undefined,
  };
  const budget = useBudget(unfinished ? rest : plan, unfinished?.budget ?? remembered);
  const spent = rest && describeSpentSoFar(rest);

  const begin = (method: 'run/start' | 'run/continue') => () =>
    perform(() => request(method, { target, ...budget.given, pricedFor: seat, interactive: true }));
  // A budget that cannot be read must not become no budget.
  const blocked = busy === true || !budget.given;

  return (
    <>
      {unfinished && (
        <div class="row">
          <Button
            look="primary"
            icon="debug-continue"
            describedBy="continue-note"
            disabled={blocked || unfinished.cause?.code === 'budget-reached'}
            onPress={begin('run/continue')}
          >
            Continue with what is left
          </Button>
          <span id="continue-note" class="muted" role="status">
            {describeLeft(unfinished, unfinished.left)}. <Price {...{ seat, plan: rest, planned: plannedRest }} />
          </span>
        </div>
      )}
      {offersNew && (
        <div class="row">
          <Button
            look={unfinished ? 'secondary' : 'primary'}
            describedBy="ingest-note"
            disabled={blocked || !plan || owed === 0}
            onPress={begin('run/start')}
          >
            {owed > 0 ? `Ingest ${formatCount(owed)} into memory` : 'Ingest into memory'}
          </Button>
          <span id="ingest-note" class="muted" role="status">
            <Price {...{ seat, plan, planned }} />{' '}
            {seat && plan?.owed === 0 && status.conversations > 0 && (
              <Button look="link" disabled={blocked} onPress={() => run('waymark.ingest', { redo: true })}>
                Ingest again with {seatInSentence(seat)}…
              </Button>
            )}
          </span>
        </div>
      )}
      <Problem failure={budget.failure ?? failure ?? planned.failure ?? plannedRest.failure ?? found.failure} />
      <div class="row fields">
        <label class="field">
          <span>Order</span>
          <Select
            label="Order"
            value={settings.values['ingest.order']}
            options={ORDERS}
            onChange={(order) => settings.set('ingest.order', order, 'everywhere')}
          />
        </label>
        <NumberSetting settings={settings} name="ingest.pauseSeconds" where="everywhere" label="Pause, in seconds" />
        {budget.field}
      </div>
      {spent && <p class="muted">{spent}</p>}
      {history && <History history={history} />}
    </>
  );
}

/** A run's price, or why there is none yet. */
function Price({ seat, plan, planned }: { seat?: string; plan?: RunPlan; planned: LoadState<RunPlan> }) {
  if (!useProject().status.on)
    return (
      <>
        Memory is off.{' '}
        <Button look="link" onPress={() => run('waymark.turnOn')}>
          Turn it on
        </Button>
      </>
    );
  if (!seat)
    return (
      <>
        No seat is set.{' '}
        <Button look="link" onPress={() => run('waymark.chooseDistiller')}>
          Choose a distiller
        </Button>
      </>
    );
  if (!plan) return planned.failure ? 'The run could not be priced.' : 'Counting and pricing…';
  return plan.owed === 0 ? 'Nothing is owed.' : describePrice(plan);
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
