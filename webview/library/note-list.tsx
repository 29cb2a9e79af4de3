import { useMemo } from 'preact/hooks';
import { Icon } from '../parts/controls';
import { useVirtualRows } from '../parts/virtual-rows';
import { staleWarning, KIND_ICONS } from '../shared/names';
import { keyOf } from '../shared/search';
import { extendTo, moveTo, NOTHING, toggle, type Selection } from './selection';
import type { ShelvedNote } from './use-notes';

const ROW_PX = 44;

interface ListProps {
  notes: ShelvedNote[];
  /** The list goes back to its top when this changes. */
  question: string;
  selection: Selection;
  onSelect: (selection: Selection) => void;
  onOpen: (note: ShelvedNote) => void;
  onDelete: (note: ShelvedNote) => void;
}

export function NoteList({ notes, question, selection, onSelect, onOpen, onDelete }: ListProps) {
  const rows = useVirtualRows(notes.length, ROW_PX, question);
  const order = useMemo(() => notes.map(keyOf), [notes]);
  const cursor = useMemo(() => Math.max(0, order.indexOf(selection.cursor ?? '')), [order, selection.cursor]);

  function goTo(index: number, extend: boolean) {
    const key = order[index];
    if (key === undefined) return;
    onSelect(extend ? extendTo({ anchor: order[cursor], ...selection }, key, order) : moveTo(selection, key));
    rows.reveal(index);
  }

  function onKeyDown(event: KeyboardEvent) {
    const note = notes[cursor];
    if (!note) return;
    const moved = rows.movedBy(event.key, cursor);
    if (moved !== undefined) goTo(moved, event.shiftKey);
    else if (event.key === 'Enter') onOpen(note);
    else if (event.key === ' ') onSelect(toggle(selection, keyOf(note)));
    else if (event.key === 'Delete' || (event.key === 'Backspace' && event.metaKey)) onDelete(note);
    else if (event.key === 'Escape') onSelect({ ...selection, keys: NOTHING.keys });
    else if (event.key === 'a' && (event.ctrlKey || event.metaKey)) onSelect({ ...selection, keys: new Set(order) });
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  function onClick(event: MouseEvent, note: ShelvedNote) {
    const onTick = event.target instanceof Element && event.target.closest('.tick') !== null;
    if (event.shiftKey) onSelect(extendTo(selection, keyOf(note), order));
    else if (onTick || event.ctrlKey || event.metaKey) onSelect(toggle(selection, keyOf(note)));
    else {
      onSelect(moveTo(selection, keyOf(note)));
      onOpen(note);
    }
  }

  const { box, first, end, measure } = rows;
  return (
    <div
      ref={box}
      class="virtual-rows note-list"
      role="listbox"
      aria-label="Notes. Enter opens one, and Space selects it."
      aria-multiselectable="true"
      aria-activedescendant={cursor >= first && cursor < end ? `note-${cursor}` : undefined}
      tabIndex={0}
      onScroll={measure}
      onKeyDown={onKeyDown}
    >
      <div role="presentation" style={{ height: `${notes.length * ROW_PX}px` }}>
        {notes.slice(first, end).map((note, offset) => (
          <div
            key={keyOf(note)}
            id={`note-${first + offset}`}
            class={`note-row ${note.state}${first + offset === cursor ? ' cursor' : ''}`}
            style={{ top: `${(first + offset) * ROW_PX}px`, height: `${ROW_PX}px` }}
            role="option"
            aria-selected={selection.keys.has(keyOf(note))}
            aria-posinset={first + offset + 1}
            aria-setsize={notes.length}
            onClick={(event) => onClick(event, note)}
          >
            <Row note={note} />
          </div>
        ))}
      </div>
    </div>
  );
}

function Row({ note }: { note: ShelvedNote }) {
  return (
    <>
      <span class="tick" title="Select">
        <Icon name={KIND_ICONS[note.kind]} label={note.kind} />
        <span class="box">
          <Icon name="check" />
        </span>
      </span>
      <span class="name">{note.name}</span>
      <span class="marks">
        {note.state !== 'active' && <span class="muted">{note.state}</span>}
        {note.suggested && <Icon name="lightbulb" label="The walker has a suggestion" />}
        {note.stale && <Icon name="warning" label={staleWarning(note.stale)} />}
        {note.scope === 'user' && <Icon name="account" label="User scope" />}
        {note.standing && <Icon name="flag" label="Every conversation starts with this" />}
        {note.pinned && <Icon name="pinned" label="Pinned" />}
      </span>
      <span class="description" title={note.description}>
        {note.description}
      </span>
    </>
  );
}
