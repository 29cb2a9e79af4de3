const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;

const inYear = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });
const withYear = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' });
const withTime = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function formatDay(date: string | Date): string {
  const day = new Date(date);
  return (day.getFullYear() === new Date().getFullYear() ? inYear : withYear).format(day);
}

/** A date range. Both ends show their year unless both are in the current one. */
export function formatSpan(from: string, to: string): string {
  const days = [new Date(from), new Date(to)];
  const format = days.every((day) => day.getFullYear() === new Date().getFullYear()) ? inYear : withYear;
  return [...new Set(days.map((day) => format.format(day)))].join(' to ');
}

export const formatMoment = (date: string) => withTime.format(new Date(date));

export function formatAge(date: string, now: number): string {
  const ageMs = now - Date.parse(date);
  if (ageMs < MINUTE_MS) return 'now';
  if (ageMs < HOUR_MS) return `${Math.floor(ageMs / MINUTE_MS)}m ago`;
  return ageMs < 24 * HOUR_MS ? `${Math.floor(ageMs / HOUR_MS)}h ago` : formatDay(date);
}
