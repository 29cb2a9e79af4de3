import './trail.css';
import type { ComponentChildren } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { RecallRecord } from '../../sidecar/protocol/evidence';
import type { Chip } from '../../sidecar/protocol/walks';
import { describeBill, describeFootprint, describePosition, formatCount } from '../../sidecar/wording/format';
import { formatAge, formatMoment } from '../dates';
import { run } from '../extension-api';
import { useProject, useQuery } from '../hooks';
import { Button, Icon } from '../components/controls';
import { FootprintNames, NoteLink } from '../components/footprint';
import { Empty, Loading, PresentProblems, Problem, ProblemText } from '../components/status-messages';
import { seatName, shortBill, sourceName } from '../shared/labels';

const STEPS = 100;
const CLOCK_MS = 30_000;

/** What was filed and what was recalled in this project, by every agent, newest first. */
export function Trail() {
  const { target, status } = useProject();
  const walks = useQuery('walk/trail', { target, limit: STEPS });
  const log = useQuery('recall/log', { target, limit: STEPS * 2 });
  const [, tick] = useState(0);
  useEffect(() => {
    const clock = setInterval(() => tick(Date.now()), CLOCK_MS);
    return () => clearInterval(clock);
  }, []);

  const recalls = log.data?.recalls.filter(({ outcome }) => outcome !== 'nothing') ?? [];
  const steps = [...(walks.data?.chips ?? []), ...recalls].sort((a, b) => b.at.localeCompare(a.at)).slice(0, STEPS);
  const seated = Object.values(status.seats).some((seat) => seat !== 'none');
  const failure = walks.failure ?? log.failure;

  return (
    <div class="trail">
      <PresentProblems />
      <Problem failure={failure} />
      <Activity />
      {!status.on ? (
        <Empty>
          <p>Memory is off for this project.</p>
          <Button look="primary" onPress={() => run('waymark.turnOn')}>
            Turn Memory On
          </Button>
        </Empty>
      ) : !walks.data || !log.data ? (
        !failure && <Loading />
      ) : (
        steps.length === 0 && (
          <Empty>
            <p>What your agents file and recall in this project will show here.</p>
            {!seated && (
              <Button look="primary" onPress={() => run('waymark.chooseDistiller')}>
                Choose a Distiller
              </Button>
            )}
          </Empty>
        )
      )}
      <ol aria-label="Filed and recalled, newest first">
        {steps.map((step) =>
          'footprint' in step ? <Walk key={step.id} chip={step} /> : <Recall key={step.id} recall={step} />,
        )}
      </ol>
    </div>
  );
}

function Activity() {
  const { run: latest, walking } = useProject().status;
  return (
    <p class="activity muted" role="status">
      {latest?.active ? (
        <>
          <Icon name={latest.status === 'paused' ? 'debug-pause' : 'sync'} spin={latest.status !== 'paused'} />
          <Button look="link" onPress={() => run('waymark.openPanel')}>
            {latest.title}: {describePosition(latest)}
          </Button>
        </>
      ) : (
        walking && (
          <>
            <Icon name="sync" spin /> Walking…
          </>
        )
      )}
    </p>
  );
}

function Walk({ chip: { at, conversation, message, footprint, bill, distiller } }: { chip: Chip }) {
  const { cwd } = useProject().target;
  const filed = footprint.created.length + footprint.updated.length > 0;
  const label = describeFootprint(footprint);
  if (label === '') return null;
  return (
    <Step
      kind="filed"
      icon={filed ? 'bookmark' : 'shield'}
      label={filed ? `${label} → project` : label}
      at={at}
      about={[sourceName(conversation.source), bill.calls > 0 && shortBill(bill), conversation.title]}
    >
      <FootprintNames footprint={footprint} />
      <p class="muted">
        {seatName(distiller)}: {describeBill(bill)}
      </p>
      {conversation.source !== '' && (
        <Button
          look="link"
          onPress={() => run('waymark.openConversation', { conversation: conversation.id, cwd, message })}
        >
          Open the conversation
        </Button>
      )}
    </Step>
  );
}

function Recall({
  recall: { at, conversation, event, query, notes, failure, shadow, fallback },
}: {
  recall: RecallRecord;
}) {
  const occasion =
    query ||
    { start: 'At the start', compact: 'After compaction', prompt: '', inject: '', action: 'At a tool call' }[event];
  if (!failure && notes.length === 0) return null;
  return (
    <Step
      kind="recalled"
      icon={failure ? 'warning' : 'history'}
      label={failure ? 'Recall failed' : `${formatCount(notes.length)} ${shadow ? 'logged, not given' : 'recalled'}`}
      at={at}
      about={[conversation && sourceName(conversation.source), occasion]}
    >
      <ul class="names">
        {notes.map(({ id, name, scope, because }) => (
          <li key={id}>
            <Icon name="note" />
            <span>
              <NoteLink {...{ name, scope }} /> <span class="muted">{because}</span>
            </span>
          </li>
        ))}
      </ul>
      {(failure ?? fallback) && <p class="muted">{failure ? <ProblemText problem={failure} /> : fallback}</p>}
    </Step>
  );
}

interface StepProps {
  kind: 'filed' | 'recalled';
  icon: string;
  label: string;
  at: string;
  about: (string | false | undefined)[];
  children: ComponentChildren;
}

function Step({ kind, icon, label, at, about, children }: StepProps) {
  const line = about.filter(Boolean).join(' · ');
  return (
    <li>
      <details class="step">
        <summary>
          <Icon name="chevron-right" />
          <span class={`chip ${kind}`}>
            <Icon name={icon} />
            <span>{label}</span>
          </span>
          <time class="muted" dateTime={at} title={formatMoment(at)}>
            {formatAge(at, Date.now())}
          </time>
          <span class="about muted" title={line}>
            {line}
          </span>
        </summary>
        <div>{children}</div>
      </details>
    </li>
  );
}
