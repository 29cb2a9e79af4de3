import { useLayoutEffect, useRef } from 'preact/hooks';
import type { ShownConversation, ShownTurn } from '../../sidecar/protocol/history';
import { formatCount, plural } from '../../sidecar/wording/format';
import { request } from '../extension-api';
import { useLoad, useProject } from '../hooks';
import { Icon, IconButton } from '../components/controls';
import { NoteLink } from '../components/footprint';
import { Problem } from '../components/status-messages';
import { KIND_ICONS } from '../shared/labels';
import { Turn } from './turn';

const CHANGE_CLASSES = { new: 'created', updated: 'updated', retired: 'retired', none: undefined };

interface ReplayProps {
  conversation: ShownConversation;
  turn: ShownTurn;
  onStep: (number: number) => void;
  onClose: () => void;
}

/** Steps through a conversation a turn at a time. It changes nothing. */
export function Replay({ conversation, turn, onStep, onClose }: ReplayProps) {
  const { number, files } = turn;
  const total = conversation.turns.length;
  const stage = useRef<HTMLDivElement>(null);
  const go = (wanted: number) => onStep(Math.max(1, Math.min(total, wanted)));

  useLayoutEffect(() => {
    stage.current?.scrollTo(0, 0);
    if (!document.activeElement?.closest('.replay-bar')) stage.current?.focus();
    function onKeyDown(event: KeyboardEvent) {
      if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
      const steps: Partial<Record<string, number>> = {
        ArrowRight: 1,
        ArrowDown: 1,
        ArrowLeft: -1,
        ArrowUp: -1,
        End: total,
        Home: -total,
      };
      const step = steps[event.key];
      if (step !== undefined) go(number + step);
      else if (event.key === 'Escape') onClose();
      else return;
      event.preventDefault();
      event.stopPropagation();
    }
    document.addEventListener('keydown', onKeyDown);
    return () => document.removeEventListener('keydown', onKeyDown);
  }, [number, total]);

  return (
    <section class="replay" aria-label="Replay. The arrow keys step through the turns, and Escape closes it.">
      <div class="replay-bar">
        <IconButton
          repeats
          icon="arrow-left"
          label="Previous Turn (Left Arrow)"
          disabled={number === 1}
          onPress={() => go(number - 1)}
        />
        <IconButton
          repeats
          icon="arrow-right"
          label="Next Turn (Right Arrow)"
          disabled={number === total}
          onPress={() => go(number + 1)}
        />
        <strong role="status">
          Turn {formatCount(number)} of {formatCount(total)}
        </strong>
        <span class="muted">{conversation.title}</span>
        <IconButton icon="close" label="Close Replay (Escape)" onPress={onClose} />
        <div class="progress" style={{ width: `${(number / total) * 100}%` }} />
      </div>
      <div ref={stage} class="replay-stage" tabIndex={0}>
        <Turn key={number} turn={turn} />
        <aside class="stack">
          <section aria-label="Files">
            <h2>Files in this turn</h2>
            {files.length === 0 && <p class="muted">None</p>}
            <ul class="names">
              {files.map(({ path, wrote }) => (
                <li key={path} class={wrote ? 'updated' : undefined}>
                  <Icon name={wrote ? 'edit' : 'file'} />
                  <span>
                    {path} <span class="muted">{wrote ? 'changed' : 'read'}</span>
                  </span>
                </li>
              ))}
            </ul>
          </section>
          <MemoryAtTurn conversation={conversation.key} turn={number} />
        </aside>
      </div>
    </section>
  );
}

function MemoryAtTurn({ conversation, turn }: { conversation: string; turn: number }) {
  const { target, revision } = useProject();
  const { data, failure } = useLoad(
    async () => ({ turn, ...(await request('history/memory', { target, conversation, turn })) }),
    String(turn),
    revision,
  );
  const unlisted = data ? data.total - data.notes.filter(({ change }) => change !== 'retired').length : 0;
  return (
    <section aria-label="Memory" aria-busy={data?.turn !== turn}>
      <h2>Memory after this turn</h2>
      <Problem failure={failure} />
      {data && <p class="muted">{data.total === 0 ? 'No notes yet' : plural(data.total, 'note')}</p>}
      <ul class="names">
        {data?.notes.map(({ name, kind, description, change }) => (
          <li key={name} class={CHANGE_CLASSES[change ?? 'none']}>
            <Icon name={KIND_ICONS[kind]} label={kind} />
            <span>
              <NoteLink name={name} /> {change && <strong>{change}</strong>}
              <span class="description muted">{description}</span>
            </span>
          </li>
        ))}
      </ul>
      {unlisted > 0 && <p class="muted">and {formatCount(unlisted)} older</p>}
    </section>
  );
}
