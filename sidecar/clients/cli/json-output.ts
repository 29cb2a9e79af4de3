import type { Fix } from '../../protocol/fixes';
import { withFix } from '../../wording/fixes';

function hasFix(value: unknown): value is { fix: Fix; message?: string; detail?: string } {
  if (typeof value !== 'object' || value === null || !('fix' in value)) return false;
  return typeof value.fix === 'object' && value.fix !== null && 'action' in value.fix;
}

/** Scripts often show only the `message` or `detail`, so that text names the fix too. */
function wordFixes(_key: string, value: unknown): unknown {
  if (!hasFix(value)) return value;
  const { message, detail, fix } = value;
  return { ...value, message: message && withFix(message, fix), detail: detail && withFix(detail, fix) };
}

/** Prints the one line that `--json` promises. */
export function printJson(result: { ok: boolean; data?: unknown; error?: unknown }): void {
  process.stdout.write(`${JSON.stringify(result, wordFixes)}\n`);
}
