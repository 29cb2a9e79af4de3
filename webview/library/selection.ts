/** A list's selected rows, its cursor, and the start of a range. Rows are identified by key. */
export interface RowSelection {
  keys: ReadonlySet<string>;
  cursor?: string;
  anchor?: string;
}

export const EMPTY_SELECTION: RowSelection = { keys: new Set() };

export function moveTo({ keys }: RowSelection, key: string): RowSelection {
  return { keys, cursor: key, anchor: key };
}

export function toggle(selection: RowSelection, key: string): RowSelection {
  const keys = new Set(selection.keys);
  if (!keys.delete(key)) keys.add(key);
  return { keys, cursor: key, anchor: key };
}

/** Selects from the anchor to `key`, replacing the range that ended at the cursor. Other selected rows stay. */
export function extendTo(selection: RowSelection, key: string, order: string[]): RowSelection {
  const anchor = selection.anchor !== undefined && order.includes(selection.anchor) ? selection.anchor : key;
  const rangeTo = (end = anchor) => {
    const [from, to] = [order.indexOf(anchor), order.indexOf(end)];
    return to < 0 ? [] : order.slice(Math.min(from, to), Math.max(from, to) + 1);
  };
  const keys = new Set(selection.keys);
  for (const earlier of rangeTo(selection.cursor)) keys.delete(earlier);
  for (const within of rangeTo(key)) keys.add(within);
  return { keys, cursor: key, anchor };
}
