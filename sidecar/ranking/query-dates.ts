const DAY_MS = 86_400_000;
/** A note is often dated some days after the event that it describes. */
const REPORTING_LAG_DAYS = 3;
/** A date with no year may be in any of this many. */
const YEARS_BACK = 10;
const MAX_DATES = 4;

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const MONTH = `(?<month>${MONTHS.map((name) => `${name.slice(0, 3)}(?:${name.slice(3)})?`).join('|')}|sept)\\b`;
const DAY = '(?<day>[0-3]?\\d)(?:st|nd|rd|th)?\\b';
const YEAR = '(?<year>(?:19|20)\\d\\d)\\b';
const LEAD = '(?:in|during|since|of|last|early|late|mid)[ -]';

/** Most specific first. They do not match a timestamp in a pasted log, or a date in a file name. */
const DATES = [
  `(?<![\\w/.-])${YEAR}-(?<month>0[1-9]|1[0-2])-(?<day>[0-3]\\d)(?![\\w/-]|\\.\\w| \\d\\d:)`,
  `\\b${DAY} (?:of )?${MONTH}(?:,? ?${YEAR})?`,
  `\\b${MONTH}\\.? ${DAY}(?! \\d\\d:)(?:,? ?${YEAR})?`,
  `\\b${MONTH},? (?:of )?${YEAR}`,
  `\\b${LEAD}${MONTH}`,
  `\\b${LEAD}${YEAR}`,
].map((pattern) => new RegExp(pattern, 'gi'));
/** A quick test that lets most prompts skip those patterns. */
const MAY_NAME_A_DATE = new RegExp(`\\b${MONTH}|${YEAR}`, 'i');

/**
 * Each phrase with its range in days ago. The ranges are wide, since notes are dated in UTC and users mean local time.
 */
const RECENT: [RegExp, number, number][] = [
  [/\b(?:today|this morning)\b/i, 1, 0],
  [/\b(?:yesterday|last night)\b/i, 2, 0],
  [/\bthis week\b/i, 7, 0],
  [/\blast week\b/i, 14, 2],
  [/\bthis month\b/i, 31, 0],
  [/\blast month\b/i, 62, 7],
];

type Span = [fromMs: number, toMs: number];

/** The days, as YYYY-MM-DD, that a note may be dated if it is about a date that the query mentions. */
export function daysMentioned(query: string, nowMs: number): Set<string> {
  const dates: Span[][] = [];
  let rest = query;
  for (const pattern of MAY_NAME_A_DATE.test(query) ? DATES : []) {
    for (const { groups = {} } of rest.matchAll(pattern)) dates.push(spansOf(groups, nowMs));
    rest = rest.replace(pattern, '');
  }
  // A text with many dates is data, not a question about a time.
  const spans = dates.length > MAX_DATES ? [] : dates.flat();
  for (const [pattern, from, to] of RECENT) {
    if (pattern.test(query)) spans.push([nowMs - from * DAY_MS, nowMs - to * DAY_MS + 1]);
  }
  const days = new Set<string>();
  for (const [fromMs, toMs] of spans) {
    for (let at = fromMs; at < toMs; at += DAY_MS) days.add(new Date(at).toISOString().slice(0, 10));
  }
  return days;
}

function spansOf({ year, month, day }: Partial<Record<string, string>>, nowMs: number): Span[] {
  const thisYear = new Date(nowMs).getUTCFullYear();
  const years = year ? [Number(year)] : Array.from({ length: YEARS_BACK }, (_, back) => thisYear - back);
  const first = month ? (Number(month) || MONTHS.findIndex((name) => name.startsWith(month.toLowerCase())) + 1) - 1 : 0;
  return years.map((one) => {
    const end = day ? Date.UTC(one, first, Number(day) + 1) : Date.UTC(one, month ? first + 1 : 12);
    return [Date.UTC(one, first, Number(day ?? 1)), end + REPORTING_LAG_DAYS * DAY_MS];
  });
}
