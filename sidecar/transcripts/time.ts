const CANONICAL = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;
const YEAR_FIRST =
  /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ](\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(?:Z|UTC|GMT)?(?:([+-]\d\d):?(\d\d)?)?)?$/i;
const NAMED_MONTH = /\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b/i;
const NAMED_ZONE = /(?:GMT|UTC?|Z|[ECMP][SD]T|:\d\d ?[+-]\d\d:?\d\d)\b/;

const EARLIEST_MS = Date.UTC(1980, 0);
const LATEST_MS = Date.UTC(2200, 0);

/**
 * Normalises a timestamp to ISO 8601 in UTC. Accepts dates that start with the year or name the month, and Unix time in
 * seconds down to nanoseconds. A time with no zone is UTC. Undefined for anything else, such as the ambiguous 01/02/2026.
 */
export function isoTime(value: unknown): string | undefined {
  if (typeof value === 'string' && CANONICAL.test(value)) return Number.isNaN(Date.parse(value)) ? undefined : value;
  const ms = typeof value === 'string' ? fromText(value.trim()) : typeof value === 'number' ? fromUnixTime(value) : NaN;
  return ms >= EARLIEST_MS && ms < LATEST_MS ? new Date(ms).toISOString() : undefined;
}

/** The unit is the largest that gives a date before 2200. */
function fromUnixTime(count: number): number {
  return [count * 1e3, count, count / 1e3, count / 1e6].find((ms) => ms < LATEST_MS) ?? NaN;
}

function fromText(text: string): number {
  if (text.length > 80) return NaN;
  if (/^\d{9,}(?:\.\d+)?$/.test(text)) return fromUnixTime(Number(text));
  const parts = YEAR_FIRST.exec(text);
  if (!parts) {
    if (!NAMED_MONTH.test(text) || !/\b\d{4}\b/.test(text)) return NaN;
    return Date.parse(NAMED_ZONE.test(text) ? text : `${text} UTC`);
  }
  const padded = (index: number) => (parts[index] ?? '').padStart(2, '0');
  const day = `${padded(1)}-${padded(2)}-${padded(3)}`;
  if (new Date(day).getUTCDate() !== Number(padded(3))) return NaN;
  const fraction = (parts[7] ?? '').padEnd(3, '0').slice(0, 3);
  return Date.parse(
    `${day}T${padded(4)}:${padded(5)}:${padded(6)}.${fraction}${parts[8] ? `${parts[8]}:${padded(9)}` : 'Z'}`,
  );
}
