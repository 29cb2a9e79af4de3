import type { ComponentChildren } from 'preact';
import type { ShownCall, ShownMessage, ShownTurn } from '../../sidecar/protocol/history';
import type { Chip } from '../../sidecar/protocol/walks';
import { describeBill, describeFootprint, formatCount, plural } from '../../sidecar/wording/format';
import { VOICE_HEADINGS } from '../../sidecar/wording/voices';
import { formatMoment } from '../dates';
import { Icon } from '../components/controls';
import { FootprintNames, NoteLink } from '../components/footprint';
import { seatName, sourceName } from '../shared/labels';
import { ProblemText } from '../components/status-messages';
import { Markdown } from './markdown';

/** More calls than this in a row are folded away. */
const CALLS_SHOWN = 3;
const OUTCOME_ICONS = { ok: 'check', failed: 'error', declined: 'circle-slash', unknown: 'tools' };

interface TurnProps {
  turn: ShownTurn;
  actions?: ComponentChildren;
  /** Marks the turn that a link led to. */
  sought?: boolean;
  namesAgent?: boolean;
}

/** One turn: the prompt, what was recalled for it, the reply, and what was filed. */
export function Turn({ turn, actions, sought, namesAgent }: TurnProps) {
  const { number, agent, messages, recalls, chips, interrupted } = turn;
  const [first] = messages;
  const prompt = first?.role === 'user' ? first : undefined;
  return (
    <article class="turn" id={`turn-${number}`} tabIndex={-1} aria-label={`Turn ${number}`} aria-current={sought}>
      <header>
        <h2>Turn {number}</h2>
        {namesAgent && agent && <span>{sourceName(agent)}</span>}
        {first && (
          <time class="muted" dateTime={first.at}>
            {formatMoment(first.at)}
          </time>
        )}
        <span class="actions">{actions}</span>
      </header>
      {prompt ? <Prompt message={prompt} /> : <p class="muted">No prompt was kept for this turn.</p>}
      {recalls.map((recall) => (
        <Recall key={recall.id} recall={recall} />
      ))}
      {groupToolCalls(prompt ? messages.slice(1) : messages).map(({ id, text, calls }) =>
        calls.length > 0 ? <Calls key={id} calls={calls} /> : <Markdown key={id} text={text} />,
      )}
      {interrupted && (
        <p class="muted">
          <Icon name="debug-disconnect" /> The reply was interrupted.
        </p>
      )}
      {chips.map((chip) => (
        <Filed key={chip.id} chip={chip} />
      ))}
    </article>
  );
}

function Prompt({ message }: { message: ShownMessage }) {
  if (!message.spans) return <p class="prompt text">{message.text}</p>;
  return (
    <div class="prompt">
      {message.spans.map(({ voice, text }, index) => (
        <section key={index}>
          <small class="muted">{VOICE_HEADINGS[voice]}</small>
          <p class={voice === 'program' ? 'text muted' : 'text'}>{text}</p>
        </section>
      ))}
    </div>
  );
}

/** Groups consecutive tool calls into one item. */
function groupToolCalls(messages: ShownMessage[]): { id: string; text: string; calls: ShownCall[] }[] {
  const items: ReturnType<typeof groupToolCalls> = [];
  for (const { id, text, call } of messages) {
    const calls = items.at(-1)?.calls;
    if (call && calls?.length) calls.push(call);
    else items.push({ id, text, calls: call ? [call] : [] });
  }
  return items;
}

function Calls({ calls }: { calls: ShownCall[] }) {
  const list = (
    <ul class="calls">
      {calls.map(({ name, command, paths, outcome }, index) => (
        <li key={index}>
          <Icon name={OUTCOME_ICONS[outcome ?? 'unknown']} />
          <span>
            {name} {(command ?? paths) && <code>{command ?? paths?.join(', ')}</code>} {outcome !== 'ok' && outcome}
          </span>
        </li>
      ))}
    </ul>
  );
  if (calls.length <= CALLS_SHOWN) return list;
  const failed = calls.filter(({ outcome }) => outcome === 'failed').length;
  return (
    <details class="folded">
      <summary class="muted">
        <Icon name="chevron-right" /> {plural(calls.length, 'tool call')}
        {failed > 0 && `, ${formatCount(failed)} failed`}
      </summary>
      {list}
    </details>
  );
}

function Recall({ recall: { notes, failure, shadow } }: { recall: ShownTurn['recalls'][number] }) {
  return (
    <div class="row effect">
      <span class="chip recalled">
        <Icon name={failure ? 'warning' : 'history'} />
        {failure ? 'Recall failed' : `${formatCount(notes.length)} ${shadow ? 'logged, not given' : 'recalled'}`}
      </span>
      {failure && (
        <span class="muted">
          <ProblemText problem={failure} />
        </span>
      )}
      {notes.map(({ id, name, scope, because }) => (
        <span key={id} title={because}>
          <NoteLink {...{ name, scope }} />
        </span>
      ))}
    </div>
  );
}

function Filed({ chip: { footprint, distiller, bill } }: { chip: Chip }) {
  const filed = footprint.created.length + footprint.updated.length > 0;
  return (
    <div class="row effect">
      <span class="chip filed" title={`${seatName(distiller)}: ${describeBill(bill)}`}>
        <Icon name={filed ? 'bookmark' : 'shield'} />
        {describeFootprint(footprint)}
        {filed && ' → project'}
      </span>
      <FootprintNames footprint={footprint} />
    </div>
  );
}
