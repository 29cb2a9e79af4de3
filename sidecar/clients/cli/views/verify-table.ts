import { stringify } from 'csv-stringify/sync';
import type { ReplayedTurn, Verification, VerifySummary } from '../../../protocol/verify';

/** Text that a spreadsheet would unquote, or read as a number, a date or a truth value. */
const COERCED_BY_SPREADSHEETS = /^["']|^(?=.*\d)[\d\s.,:/%$()e+-]+$|^(?:true|false)$/i;

type Cell = string | number | boolean | undefined;

const COLUMNS: Record<string, (row: ReplayedTurn, summary: VerifySummary) => Cell> = {
  conversation: (row) => row.conversation,
  turn: (row) => row.turn,
  file: (row) => row.file,
  prompt: (row) => row.prompt,
  recalled: (row) => row.notes.length,
  matched: (row) => row.matched,
  notes: (row) => row.notes.join(', '),
  block: (row) => row.block,
  tokens_without: (row) => row.tokensWithout,
  tokens_with: (row) => row.tokensWith,
  tokens_added: (row) => row.tokensWith - row.tokensWithout,
  latency_ms: (row) => row.latencyMs,
  clean: (row) => row.clean,
  version: (_, { version }) => `waymark ${version}`,
  checksum: (_, { checksum }) => `sha256:${checksum}`,
  relevant: (row) => row.relevant,
  incorrect: (row) => row.incorrect,
  outcome_with: (row) => row.outcomeWith,
  outcome_without: (row) => row.outcomeWithout,
};

/** Puts text on one line, behind an apostrophe if a spreadsheet would otherwise change it. */
function textCell(value: string): string {
  const text = value.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  return COERCED_BY_SPREADSHEETS.test(text) ? `'${text}` : text;
}

/** One row for each replayed turn. No cell holds a tab or a line break, so none is quoted and `cut` can read it. */
export function toTsv({ rows, summary }: Verification): string {
  const body = rows.map((row) => Object.values(COLUMNS).map((column) => column(row, summary)));
  return stringify([Object.keys(COLUMNS), ...body], {
    delimiter: '\t',
    quote: false,
    eof: false,
    escape_formulas: true,
    cast: { string: textCell, boolean: (value) => (value ? 'yes' : 'no') },
  });
}
