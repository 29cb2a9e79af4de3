import './virtual-list.css';
import type { ComponentChildren, HTMLAttributes } from 'preact';
import type { VirtualRows } from './virtual-rows';

export interface ListRow extends Pick<HTMLAttributes<HTMLDivElement>, 'onClick' | 'onContextMenu'> {
  key: string;
  class: string;
  selected: boolean;
  /** JSON that the editor passes to the command chosen from the row's context menu. */
  menu?: string;
  content: ComponentChildren;
}

interface ListProps<Item> {
  /** The list's class, and the start of its rows' ids. */
  name: string;
  label: string;
  items: Item[];
  rows: VirtualRows;
  cursor: number;
  multiple?: boolean;
  rowOf: (item: Item) => ListRow;
  onMove: (index: number, extend: boolean) => void;
  onDelete: (item: Item) => void;
  /** Any other key, with the item at the cursor. False leaves the key to the editor. */
  onKey: (event: KeyboardEvent, item: Item) => boolean;
}

/** A list box with a cursor, which draws only the rows that can be seen. */
export function VirtualList<Item>(props: ListProps<Item>) {
  const { name, label, items, rows, cursor, multiple, rowOf, onMove, onDelete, onKey } = props;
  const { box, first, end, rowPx } = rows;
  const current = items[cursor];

  function onKeyDown(event: KeyboardEvent) {
    if (current === undefined || event.target !== event.currentTarget) return;
    const moved = rows.movedBy(event.key, cursor);
    if (moved !== undefined) {
      onMove(moved, event.shiftKey);
      rows.reveal(moved);
    } else if (event.key === 'Delete' || (event.key === 'Backspace' && event.metaKey)) onDelete(current);
    else if (!onKey(event, current)) return;
    event.preventDefault();
    event.stopPropagation();
  }

  return (
    <div
      ref={box}
      class={`virtual-list ${name}`}
      role="listbox"
      aria-label={label}
      aria-multiselectable={multiple}
      aria-activedescendant={cursor >= first && cursor < end ? `${name}-${cursor}` : undefined}
      data-vscode-context={current && rowOf(current).menu}
      tabIndex={0}
      onScroll={rows.measure}
      onKeyDown={onKeyDown}
    >
      <div role="presentation" style={{ height: `${items.length * rowPx}px` }}>
        {items.slice(first, end).map((item, offset) => {
          const { key, class: classes, selected, menu, content, ...handlers } = rowOf(item);
          const index = first + offset;
          return (
            <div
              key={key}
              id={`${name}-${index}`}
              class={`list-row ${classes}${index === cursor ? ' cursor' : ''}`}
              style={{ top: `${index * rowPx}px`, height: `${rowPx}px` }}
              role="option"
              aria-selected={selected}
              aria-posinset={index + 1}
              aria-setsize={items.length}
              data-vscode-context={menu}
              {...handlers}
            >
              {content}
            </div>
          );
        })}
      </div>
    </div>
  );
}
