import type { RunLogEntry, RunState } from '../../sidecar/protocol/runs';
import {
  describeBill,
  describeFootprint,
  describePhase,
  describePosition,
  describeTokens,
  formatDuration,
  plural,
} from '../../sidecar/wording/format';
import {
  describeBudgetLeft,
  describeDistillers,
  describeLeft,
  describeUnpriced,
  listUnfiled,
} from '../../sidecar/wording/runs';
import { request, run as runCommand } from '../extension-api';
import { useAction, useProject } from '../hooks';
import { Button, Icon } from '../components/controls';
import { FootprintNames } from '../components/footprint';
import { Problem, ProblemText } from '../components/status-messages';
import { seatName, shortBill } from '../shared/labels';

const RUN_ICONS: Record<NonNullable<RunState['outcome']>, string> = {
  complete: 'pass',
  partial: 'stop-circle',
  failures: 'error',
  undone: 'discard',
};
const OUTCOME_ICONS: Record<RunLogEntry['outcome'], string> = {
  ingested: 'check',
  failed: 'error',
  skipped: 'debug-step-over',
};

export function RunCard({ run }: { run: RunState }) {
  const ours = run.project.id === useProject().status.project?.id;
  const { status, tally, current, leftMs } = run;
  const icon = run.outcome ? RUN_ICONS[run.outcome] : status === 'paused' ? 'debug-pause' : 'sync';
  const others = [...listUnfiled(run), ...(!run.active && run.left > 0 ? [describeLeft(run, run.left)] : [])];
  const budget = (run.active || run.left > 0) && describeBudgetLeft(run);

  return (
    <div class="run card stack" role="group" aria-label={run.active ? 'Run' : 'Last run'}>
      <div class="row spread">
        <h3 aria-live="polite">
          <Icon name={icon} spin={icon === 'sync'} />
          {run.title}: {describePosition(run)}
        </h3>
        <span class="muted">
          {[
            !ours && run.project.name,
            describeDistillers(run, seatName),
            run.active && leftMs !== null && `about ${formatDuration(leftMs)} left`,
          ]
            .filter(Boolean)
            .join(' · ')}
        </span>
      </div>
      {run.active && (
        <>
          <progress aria-label="Conversations dealt with" max={run.total} value={run.position} />
          <p class={current?.stalled ? 'current stalled' : 'current'}>
            {current ? (
              <>
                {current.conversation.title} <span class="muted">{describePhase(current)}</span>
              </>
            ) : (
              <span class="muted">
                {status === 'paused' ? 'Nothing is spent while it is paused.' : 'Waiting for the next conversation.'}
              </span>
            )}
          </p>
        </>
      )}
      <Problem failure={run.cause} tone={run.outcome === 'failures' ? 'error' : 'warning'} />
      <dl class="figures">
        <div>
          <dt>Conversations</dt>
          <dd>{tally.ingested} ingested</dd>
          <dd class="muted">{others.join(', ')}</dd>
        </div>
        <div>
          <dt>Notes</dt>
          <dd>{describeFootprint(tally) || 'none'}</dd>
        </div>
        <div>
          <dt>Bill{tally.estimated && ', estimated'}</dt>
          <dd>{shortBill(tally)}</dd>
          {tally.calls > 0 && (
            <dd class="muted">
              {plural(tally.calls, 'call')}: {describeTokens(tally)}
            </dd>
          )}
          {run.unpricedCalls > 0 && <dd class="muted">{describeUnpriced(run)}</dd>}
          {budget && <dd class="muted">Budget: {budget}</dd>}
        </div>
      </dl>
      <Controls run={run} />
      {run.log.length > 0 && (
        <details open={run.active}>
          <summary>
            <Icon name="chevron-right" /> Latest conversations
          </summary>
          <ol class="log" tabIndex={0} aria-label="Latest conversations">
            {run.log.map((entry, index) => (
              <LogEntry key={run.concluded - index} entry={entry} linked={ours} />
            ))}
          </ol>
        </details>
      )}
    </div>
  );
}

/** An active run keeps all its buttons in place, so that none moves under the pointer. Continue is beside its price. */
function Controls({ run: { active, current, controls } }: { run: RunState }) {
  const { perform, failure } = useAction();
  const control = (action: 'pause' | 'resume' | 'restart' | 'skip' | 'stop') => ({
    disabled: !controls.includes(action),
    onPress: () => perform(() => request('run/control', { action, conversation: current?.conversation.id })),
  });
  const held = controls.includes('resume');
  if (!active && controls.length === 0) return null;

  return (
    <>
      {active ? (
        <div class="row" key="active">
          <Button
            look={held ? 'primary' : 'secondary'}
            icon={held ? 'debug-continue' : 'debug-pause'}
            {...control(held ? 'resume' : 'pause')}
          >
            {held ? 'Resume' : 'Pause'}
          </Button>
          <Button icon="debug-restart" {...control('restart')}>
            Restart this one
          </Button>
          <Button icon="debug-step-over" {...control('skip')}>
            Skip
          </Button>
          <Button icon="debug-stop" {...control('stop')}>
            {current ? 'Stop after this one' : 'Stop'}
          </Button>
        </div>
      ) : (
        <div class="row" key="ended">
          {controls.includes('dismiss') && (
            <Button key="dismiss" icon="close" onPress={() => runCommand('waymark.dismissRun')}>
              Leave the rest
            </Button>
          )}
          {controls.includes('undo') && (
            <Button key="undo" icon="discard" onPress={() => runCommand('waymark.undoRun')}>
              Undo this run
            </Button>
          )}
        </div>
      )}
      <Problem failure={failure} />
    </>
  );
}

function LogEntry({
  entry: { conversation, outcome, footprint, bill, failure },
  linked,
}: {
  entry: RunLogEntry;
  linked: boolean;
}) {
  return (
    <li class={outcome}>
      <Icon name={OUTCOME_ICONS[outcome]} label={outcome} />
      <div>
        {conversation.title}{' '}
        {describeFootprint(footprint) === '' ? (
          <span class="muted">
            {failure ? <ProblemText problem={failure} /> : outcome === 'skipped' ? 'skipped' : 'no notes'}
          </span>
        ) : (
          <FootprintNames {...{ footprint, linked }} />
        )}
      </div>
      {bill.calls > 0 && (
        <span class="muted" title={describeBill(bill)}>
          {shortBill(bill)}
        </span>
      )}
    </li>
  );
}
