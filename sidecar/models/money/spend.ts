import { addBills, emptyBill, type Bill, type Tokens } from '../../protocol/bill';
import type { Usage, UsageBill } from '../../protocol/models';
import type { Store } from '../../store/store';
import { newId } from '../../system/ids';
import type { Cap } from './cap';
import { dayOf } from './days';

/** Whose bill a call goes on. Only `live` calls are held to the daily cap. */
export interface Account {
  purpose: 'live' | 'run' | 'explicit';
  /** The project's id, or the label of a store file. */
  project: string;
  run?: string;
}

export type Outcome = 'answered' | 'failed' | 'abandoned';

export interface Reservation {
  /** Notes the cost so far, in memory only. */
  progress(bill: Bill): void;
  settle(outcome: Outcome, bill: Bill): void;
}

type Sums = Tokens & { label: string; calls: number; usd: number | null; estimated: number; unpricedCalls: number };

const SUMS = `COUNT(*) AS calls, SUM(input) AS input, SUM(cached) AS cached, SUM(output) AS output,
  SUM(thinking) AS thinking, SUM(usd) AS usd, MAX(estimated) AS estimated, SUM(usd IS NULL) AS unpricedCalls`;
const PROJECT_NAME = 'COALESCE((SELECT name FROM projects WHERE projects.id = spend.project), project)';

/** The record of every attempt at a call. One that never settles, as after a crash, is billed at its reservation. */
export class Spend {
  private readonly inFlight = new Map<string, { run?: string; bill: Bill }>();

  constructor(
    private readonly machine: Store,
    private readonly cap: Cap,
    private readonly now: () => number,
  ) {}

  /** The cap is checked and the row written in one synchronous step, so calls that start together see each other. */
  reserve(model: string, { purpose, project, run }: Account, reserve: Bill): Reservation {
    if (purpose === 'live') this.cap.check(model, reserve);
    const id = newId();
    const at = this.now();
    const write = (outcome: Outcome | 'reserved', { tokens, usd, estimated }: Bill) => {
      const counts = [tokens.input, tokens.cached, tokens.output, tokens.thinking];
      const row = [id, at, dayOf(at), project, model, purpose, run, outcome, ...counts, usd, estimated];
      this.machine.run(`INSERT OR REPLACE INTO spend VALUES (${row.map(() => '?').join(', ')})`, row);
    };
    write('reserved', reserve);
    return {
      progress: (bill) => void this.inFlight.set(id, { run, bill }),
      settle: (outcome, bill) => {
        this.inFlight.delete(id);
        write(outcome, bill);
      },
    };
  }

  /** What the daily cap leaves for a call. Only live walks are held to it. */
  leftUsd({ purpose }: Account): number {
    if (purpose !== 'live') return Infinity;
    const { used, cap } = this.cap.state().usd;
    return cap - used;
  }

  /** All that a run has cost. A call in progress counts as far as it has streamed. */
  billOfRun(run: string): Bill {
    const open = [...this.inFlight].filter(([, call]) => call.run === run);
    const where = `run = ? AND id NOT IN (${open.map(() => '?').join(', ')})`;
    const settled = this.sums("''", where, [run, ...open.map(([id]) => id)]).map(([, bill]) => bill);
    return [...settled, ...open.map(([, { bill }]) => bill)].reduce(addBills, emptyBill());
  }

  /** Spend over the last so many days, today included, or over all of them. */
  usage(days?: number): Usage {
    const since = days === undefined ? undefined : dayOf(this.now(), days - 1);
    const by = (label: string, group?: string) => this.sums(label, 'day >= ?', [since ?? ''], group);
    return {
      since,
      total: by("''")[0]?.[1] ?? { ...emptyBill(), unpricedCalls: 0 },
      days: by('day').map(([day, bill]) => ({ day, ...bill })),
      projects: by(PROJECT_NAME, 'project').map(([project, bill]) => ({ project, ...bill })),
      models: by('model').map(([model, bill]) => ({ model, ...bill })),
      cap: this.cap.state(),
    };
  }

  private sums(label: string, where: string, params: string[], group = 'label'): [string, UsageBill][] {
    const sql = `SELECT ${label} AS label, ${SUMS} FROM spend WHERE ${where} GROUP BY ${group} ORDER BY label`;
    return this.machine
      .all<Sums>(sql, params)
      .map(({ label: name, calls, usd, estimated, unpricedCalls, ...tokens }) => {
        return [name, { calls, tokens, usd, estimated: estimated > 0, unpricedCalls }];
      });
  }
}
