/** Which rows of a list are ticked, which has the cursor, and where a range starts. Rows are named by key. */
export interface Selection {
  keys: ReadonlySet<string>;
  cursor?: string;
  anchor?: string;
}

export const NOTHING: Selection = { keys: new Set() };

export function moveTo({ keys }: Selection, key: string): Selection {
  return { keys, cursor: key, anchor: key };
}

export function toggle(selection: Selection, key: string): Selection {
  const keys = new Set(selection.keys);
  if (!keys.delete(key)) keys.add(key);
  return { keys, cursor: key, anchor: key };
}

/** Ticks from the anchor to `key`, in place of the range that ended at the cursor. Other ticks stay. */
export function extendTo(selection: Selection, key: string, order: string[]): Selection {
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
