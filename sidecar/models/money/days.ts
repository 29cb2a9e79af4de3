/** The local date of a time, or of so many days before it, as 2026-03-04. */
export function dayOf(time: number, daysBefore = 0): string {
  const local = new Date(time);
  const day = Date.UTC(local.getFullYear(), local.getMonth(), local.getDate() - daysBefore);
  return new Date(day).toISOString().slice(0, 10);
}
