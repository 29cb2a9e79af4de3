import { useMemo } from 'preact/hooks';
import { Icon } from '../parts/controls';
import { VirtualList } from '../parts/virtual-list';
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
  }

  function onKey(event: KeyboardEvent, note: ShelvedNote) {
    if (event.key === 'Enter') onOpen(note);
    else if (event.key === ' ') onSelect(toggle(selection, keyOf(note)));
    else if (event.key === 'Escape') onSelect({ ...selection, keys: NOTHING.keys });
    else if (event.key === 'a' && (event.ctrlKey || event.metaKey)) onSelect({ ...selection, keys: new Set(order) });
    else return false;
    return true;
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

  return (
    <VirtualList
      name="note-list"
      label="Notes. Enter opens one, and Space selects it."
      items={notes}
      multiple
      {...{ rows, cursor, onKey, onDelete }}
      onMove={goTo}
      rowOf={(note) => ({
        key: keyOf(note),
        class: `note-row ${note.state}`,
        selected: selection.keys.has(keyOf(note)),
        onClick: (event) => onClick(event, note),
        content: <Row note={note} />,
      })}
    />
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
