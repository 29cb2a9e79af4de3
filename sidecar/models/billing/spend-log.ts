import { addBills, emptyBill, type Bill, type Tokens } from '../../protocol/bill';
import type { Usage, UsageBill } from '../../protocol/models';
import type { Store } from '../../store/store';
import { newId } from '../../system/ids';
import type { DailyCap } from './daily-cap';
import { localDay } from './local-day';

/** What a call is billed to. Only `live` calls count towards the daily cap. */
export interface BillingAccount {
  purpose: 'live' | 'run' | 'explicit';
  /** The project's id, or the label of a store file. */
  project: string;
  run?: string;
}

export type AttemptOutcome = 'answered' | 'failed' | 'abandoned';

export interface Reservation {
  /** Records the cost so far, in memory only. */
  progress(bill: Bill): void;
  settle(outcome: AttemptOutcome, bill: Bill): void;
}

type Sums = Tokens & {
  label: string;
  calls: number;
  usd: number | null;
  listUsd: number | null;
  estimated: number;
  unpricedCalls: number;
};

const SUMS = `COUNT(*) AS calls, SUM(input) AS input, SUM(cached) AS cached, SUM(output) AS output,
  SUM(thinking) AS thinking, SUM(usd) AS usd, SUM(list_usd) AS listUsd, MAX(estimated) AS estimated,
  SUM(usd IS NULL AND list_usd IS NULL) AS unpricedCalls`;
const PROJECT_NAME = 'COALESCE((SELECT name FROM projects WHERE projects.id = spend.project), project)';

/** The log of every attempt at a model call. One that is never settled, as after a crash, costs what it reserved. */
export class SpendLog {
  private readonly inFlight = new Map<string, { run?: string; bill: Bill }>();

  constructor(
    private readonly machine: Store,
    private readonly cap: DailyCap,
    private readonly now: () => number,
  ) {}

  /** Checks the cap and writes the row in one synchronous step, so concurrent calls count against each other. */
  reserve(model: string, { purpose, project, run }: BillingAccount, reserve: Bill): Reservation {
    if (purpose === 'live') this.cap.check(model, reserve);
    const id = newId();
    const at = this.now();
    const write = (outcome: AttemptOutcome | 'reserved', { tokens, usd, listUsd, estimated }: Bill) => {
      const counts = [tokens.input, tokens.cached, tokens.output, tokens.thinking];
      const row = [id, at, localDay(at), project, model, purpose, run, outcome, ...counts, usd, estimated, listUsd];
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

  /** Moves the calls that were logged under one run's id to another project and run. */
  transfer(from: string, { project, run }: BillingAccount): void {
    this.machine.run('UPDATE spend SET project = ?, run = ? WHERE run = ?', [project, run, from]);
  }

  /** Gives a project the calls that were logged under a label before it existed. */
  relabel(label: string, project: string): void {
    this.machine.run('UPDATE spend SET project = ? WHERE project = ?', [project, label]);
  }

  /** The dollars left under the daily cap, which limits only live walks. */
  leftUsd({ purpose }: BillingAccount): number {
    if (purpose !== 'live') return Infinity;
    const { used, cap } = this.cap.state().usd;
    return cap - used;
  }

  /** A run's total cost, including what calls in progress have streamed so far. */
  billOfRun(run: string): Bill {
    const open = [...this.inFlight].filter(([, call]) => call.run === run);
    const where = `run = ? AND id NOT IN (${open.map(() => '?').join(', ')})`;
    const settled = this.sums("''", where, [run, ...open.map(([id]) => id)]).map(([, bill]) => bill);
    return [...settled, ...open.map(([, { bill }]) => bill)].reduce(addBills, emptyBill());
  }

  /** How many of a run's calls had no price, not even a list price. */
  unpricedCallsOfRun(run: string): number {
    return this.sums("''", 'run = ?', [run])[0]?.[1].unpricedCalls ?? 0;
  }

  /** Spending over the last `days` days, today included, or over all time. */
  usage(days?: number): Usage {
    const since = days === undefined ? undefined : localDay(this.now(), days - 1);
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
      .map(({ label: name, calls, usd, listUsd, estimated, unpricedCalls, ...tokens }) => {
        return [
          name,
          { calls, tokens, usd, ...(listUsd !== null && { listUsd }), estimated: estimated > 0, unpricedCalls },
        ];
      });
  }
}
