import type { Fix } from '../../protocol/fixes';
import { withFix } from '../../wording/fixes';
import { printableJson } from '../printable-json';

/** For each field of a result that holds a problem's text, the field beside it that holds the fix. */
const FIX_FIELDS: Record<string, string> = {
  message: 'fix',
  detail: 'fix',
  because: 'fix',
  summary: 'fix',
  fallback: 'fallbackFix',
};

const isFix = (value: unknown): value is Fix => typeof value === 'object' && value !== null && 'action' in value;

/** A JSON replacer. Scripts often show only a problem's text, so that text names the fix too. */
function wordFixes(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const fixField = FIX_FIELDS[key];
  const fix = fixField && this[fixField];
  return typeof value === 'string' && isFix(fix) ? withFix(value, fix) : value;
}

/** Prints the one line that `--json` promises. */
export function printJson(result: { ok: boolean; data?: unknown; error?: unknown }): void {
  process.stdout.write(`${printableJson(JSON.stringify(result, wordFixes))}\n`);
}
