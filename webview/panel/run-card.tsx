import type { Params } from '../../sidecar/protocol/methods';
import type { RunLogEntry, RunState } from '../../sidecar/protocol/runs';
import {
  describeBill,
  describeFootprint,
  describePhase,
  describePosition,
  describeTokens,
  formatDuration,
  plural,
  RUN_STATUS_NAMES,
} from '../../sidecar/wording/format';
import { request, run as runCommand } from '../extension-api';
import { useAction, useProject } from '../hooks';
import { Button, Icon } from '../components/controls';
import { FootprintNames } from '../components/footprint';
import { Problem, ProblemText } from '../components/status-messages';
import { seatName, shortBill } from '../shared/labels';

const STATUS_ICONS: Record<RunState['status'], string> = {
  running: 'sync',
  pausing: 'sync',
  stopping: 'sync',
  paused: 'debug-pause',
  done: 'pass',
  stopped: 'stop-circle',
  budget: 'stop-circle',
  failed: 'error',
  interrupted: 'warning',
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
  const others = [
    tally.failed > 0 && `${tally.failed} failed`,
    tally.skipped > 0 && `${tally.skipped} skipped`,
    !run.active && `${tally.owed} still owed`,
  ];

  return (
    <div class="run card stack" role="group" aria-label={run.active ? 'Run' : 'Last run'}>
      <div class="row spread">
        <h3 aria-live="polite">
          <Icon name={STATUS_ICONS[status]} spin={STATUS_ICONS[status] === 'sync'} />
          {RUN_STATUS_NAMES[status]}: {describePosition(run)}
        </h3>
        <span class="muted">
          {[
            !ours && run.project.name,
            seatName(run.distiller),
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
      <Problem failure={run.cause} tone={status === 'failed' ? 'error' : 'warning'} />
      <dl class="figures">
        <div>
          <dt>Conversations</dt>
          <dd>{tally.ingested} ingested</dd>
          <dd class="muted">{others.filter(Boolean).join(', ')}</dd>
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

function Controls({ run: { status, active, current, tally } }: { run: RunState }) {
  const { target, status: project } = useProject();
  const { perform, busy, failure } = useAction();
  const control = (action: Params<'run/control'>['action']) => () => perform(() => request('run/control', { action }));
  const held = status === 'paused' || status === 'pausing';
  // A redo's remaining conversations count in the run's `owed`, but not in the project's.
  const left = project.owed > 0 || (status === 'failed' && tally.owed > 0);
  const resumable = status !== 'done' && status !== 'undone' && status !== 'budget' && project.on && left;
  const undoable = status !== 'undone' && tally.ingested > 0;
  if (!active && !resumable && !undoable) return null;

  return (
    <>
      <div class="row">
        {active ? (
          <>
            <Button
              look={held ? 'primary' : 'secondary'}
              icon={held ? 'debug-continue' : 'debug-pause'}
              disabled={status === 'stopping'}
              onPress={control(held ? 'resume' : 'pause')}
            >
              {held ? 'Resume' : 'Pause'}
            </Button>
            <Button icon="debug-restart" disabled={!current} onPress={control('restart')}>
              Restart this one
            </Button>
            <Button icon="debug-step-over" disabled={!current} onPress={control('skip')}>
              Skip
            </Button>
            <Button icon="debug-stop" disabled={status === 'stopping'} onPress={control('stop')}>
              Stop after this one
            </Button>
          </>
        ) : (
          <>
            {resumable && (
              <Button
                key="continue"
                look={status === 'interrupted' ? 'primary' : 'secondary'}
                icon="debug-continue"
                disabled={busy}
                onPress={() => perform(() => request('run/continue', { target, interactive: true }))}
              >
                Continue with what is left
              </Button>
            )}
            {undoable && (
              <Button key="undo" icon="discard" onPress={() => runCommand('waymark.undoRun')}>
                Undo this run
              </Button>
            )}
          </>
        )}
      </div>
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
            {failure ? <ProblemText problem={failure} /> : outcome === 'skipped' ? 'skipped, still owed' : 'no notes'}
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
