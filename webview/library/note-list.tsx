import { useMemo } from 'preact/hooks';
import { Icon } from '../components/controls';
import { VirtualList } from '../components/virtual-list';
import { useVirtualRows } from '../components/virtual-rows';
import { staleWarning, KIND_ICONS } from '../shared/labels';
import { keyOf } from '../shared/search';
import { extendTo, moveTo, EMPTY_SELECTION, toggle, type RowSelection } from './selection';
import type { ListedNote } from './use-notes';

const ROW_PX = 44;

interface ListProps {
  notes: ListedNote[];
  /** The list goes back to its top when this changes. */
  resetKey: string;
  selection: RowSelection;
  onSelect: (selection: RowSelection) => void;
  onOpen: (note: ListedNote) => void;
  onDelete: (note: ListedNote) => void;
}

export function NoteList({ notes, resetKey, selection, onSelect, onOpen, onDelete }: ListProps) {
  const rows = useVirtualRows(notes.length, ROW_PX, resetKey);
  const order = useMemo(() => notes.map(keyOf), [notes]);
  const cursor = useMemo(() => Math.max(0, order.indexOf(selection.cursor ?? '')), [order, selection.cursor]);

  function goTo(index: number, extend: boolean) {
    const key = order[index];
    if (key === undefined) return;
    onSelect(extend ? extendTo({ anchor: order[cursor], ...selection }, key, order) : moveTo(selection, key));
  }

  function onKey(event: KeyboardEvent, note: ListedNote) {
    if (event.key === 'Enter') onOpen(note);
    else if (event.key === ' ') onSelect(toggle(selection, keyOf(note)));
    else if (event.key === 'Escape') onSelect({ ...selection, keys: EMPTY_SELECTION.keys });
    else if (event.key === 'a' && (event.ctrlKey || event.metaKey)) onSelect({ ...selection, keys: new Set(order) });
    else return false;
    return true;
  }

  function onClick(event: MouseEvent, note: ListedNote) {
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

function Row({ note }: { note: ListedNote }) {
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
        {note.sharedBy !== undefined && <Icon name="organization" label={`Shared by ${note.sharedBy}`} />}
        {note.standing && <Icon name="flag" label="Every conversation starts with this" />}
        {note.pinned && <Icon name="pinned" label="Pinned" />}
      </span>
      <span class="description" title={note.description}>
        {note.description}
      </span>
    </>
  );
}
