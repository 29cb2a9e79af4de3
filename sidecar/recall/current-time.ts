import { CLOCK_SLACK_MS } from '../system/clock';
import { plural } from '../wording/format';

const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;
const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];

/** The local date and time, and the gap since the last message if there was one. */
export function describeTime(now: Date, lastMessageAt?: string): string {
  const offsetMinutes = -now.getTimezoneOffset();
  const local = new Date(now.getTime() + offsetMinutes * 60_000).toISOString();
  const zone = `UTC${offsetMinutes < 0 ? '-' : '+'}${new Date(Math.abs(offsetMinutes) * 60_000).toISOString().slice(11, 16)}`;
  const date = `It is ${WEEKDAYS[now.getDay()] ?? ''} ${local.slice(0, 10)}, ${local.slice(11, 16)} (${zone}).`;
  if (lastMessageAt === undefined || Date.parse(lastMessageAt) > now.getTime() + CLOCK_SLACK_MS) return date;
  const gapMs = now.getTime() - Date.parse(lastMessageAt);
  const unit = UNITS.find(([, ms]) => gapMs >= ms);
  const gap = unit ? plural(Math.floor(gapMs / unit[1]), unit[0]) : 'less than a minute';
  return `${date} The last message was ${gap} ago.`;
}
