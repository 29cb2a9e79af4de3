import type { Memory } from '../memory/memory';
import { BUILD } from '../protocol/build';
import type { Finding } from '../protocol/sidecar';
import { CLOCK_SLACK_MS, DAY_MS, isClockBehind, isoAt } from '../system/clock';
import { formatDuration, plural } from '../wording/format';

const REPORTED_FOR_MS = 7 * DAY_MS;

/** Says nothing while the clock and the stored times agree. */
export function clockFindings(memories: readonly Memory[]): Finding[] {
  if (!isClockBehind()) return memories.flatMap(storedTimeFindings);
  const [today, built] = [Date.now(), BUILD.builtAt].map((ms) => isoAt(ms).slice(0, 10));
  const detail = `The clock says ${today ?? ''}, but this Waymark was built on ${built ?? ''}. New turns may go unfiled until you set it.`;
  return [{ state: 'warning', detail }];
}

function storedTimeFindings({ store, scope, ledger }: Memory): Finding[] {
  const findings: Finding[] = [];
  const where = scope === 'user' ? 'user scope' : 'this project';
  const [repair] = store.all<{ was: string; at: string }>(
    'SELECT was, at FROM redated WHERE at > ? ORDER BY was DESC LIMIT 1',
    [isoAt(Date.now() - REPORTED_FOR_MS)],
  );
  if (repair) {
    const gap = describeGap(Date.parse(repair.was) - Date.parse(repair.at));
    const detail = `The clock went back. On ${repair.at.slice(0, 10)}, times in ${where} that were up to ${gap} ahead were moved back, in order.`;
    const owed = ledger.owed().size;
    findings.push(
      owed === 0
        ? { state: 'ok', detail }
        : {
            state: 'warning',
            detail: `${detail} Not yet filed: ${plural(owed, 'conversation')}.`,
            fix: { action: 'ingest' },
          },
    );
  }
  const ahead = store.count('SELECT count(DISTINCT note) FROM versions WHERE date > ?', [
    isoAt(Date.now() + CLOCK_SLACK_MS),
  ]);
  if (ahead > 0) {
    const detail = `Dated in the future, in ${where}: ${plural(ahead, 'note')}. Check the clock here and on the machines that you sync with.`;
    findings.push({ state: 'warning', detail });
  }
  return findings;
}

const describeGap = (ms: number) => (ms < DAY_MS ? formatDuration(ms) : plural(Math.round(ms / DAY_MS), 'day'));
