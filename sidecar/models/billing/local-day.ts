/** The local date of `time`, or of `daysBefore` days earlier, in the form 2026-03-04. */
export function localDay(time: number, daysBefore = 0): string {
  const local = new Date(time);
  const day = Date.UTC(local.getFullYear(), local.getMonth(), local.getDate() - daysBefore);
  return new Date(day).toISOString().slice(0, 10);
}
