const MOST_REMEMBERED = 4000;
const memos: Map<string, unknown>[] = [];

/** Remembers what a pure function gave for each text. Callers share the result, and must not change it. */
export function memoised<Result extends object | string>(compute: (text: string) => Result): (text: string) => Result {
  const known = new Map<string, Result>();
  memos.push(known);
  return (text) => {
    let result = known.get(text);
    if (result === undefined) {
      if (known.size >= MOST_REMEMBERED) known.clear();
      known.set(text, (result = compute(text)));
    }
    return result;
  };
}

/** Lets go of every remembered text, so that a conversation's words do not outlive its walk. */
export function clearMemos(): void {
  for (const known of memos) known.clear();
}
