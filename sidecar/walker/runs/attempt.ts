import type { Effects } from '../../conversations/ledger';
import { addBills, emptyBill, type Bill } from '../../protocol/bill';
import type { Phase, RunState } from '../../protocol/runs';
import { addEffects, noEffects } from '../footprint';

const STALLED_AFTER_MS = 60_000;

/** A run's work on one conversation, through any restarts. */
export class Attempt {
  effects: Effects = noEffects();
  /** What the person asked for in place of letting it land. */
  dropped?: 'restart' | 'skip' | 'abandon';
  private abort = new AbortController();
  private phase: Phase = 'reading';
  private phaseAt: number;
  private outputAt: number;
  private restarts = 0;
  private earlier = emptyBill();
  private latest = emptyBill();

  constructor(
    readonly conversation: string,
    private readonly now: () => number = () => performance.now(),
  ) {
    this.phaseAt = this.outputAt = now();
  }

  get signal(): AbortSignal {
    return this.abort.signal;
  }

  get bill(): Bill {
    return addBills(this.earlier, this.latest);
  }

  enter(phase: Phase): void {
    this.phase = phase;
    this.phaseAt = this.outputAt = this.now();
  }

  billed(bill: Bill): void {
    if (bill.tokens.output + bill.tokens.thinking !== this.latest.tokens.output + this.latest.tokens.thinking) {
      this.outputAt = this.now();
    }
    this.latest = bill;
  }

  landed(effects: Effects): void {
    this.effects = addEffects(this.effects, effects);
  }

  drop(instead: 'restart' | 'skip' | 'abandon'): void {
    if (this.dropped === undefined || instead !== 'restart') this.dropped = instead;
    this.abort.abort();
  }

  /** Gives false unless a restart was asked for. */
  beginAgain(): boolean {
    if (this.dropped !== 'restart') return false;
    [this.earlier, this.latest] = [this.bill, emptyBill()];
    this.dropped = undefined;
    this.abort = new AbortController();
    this.restarts++;
    return true;
  }

  progress(): Omit<NonNullable<RunState['current']>, 'conversation'> {
    const [elapsedMs, silentMs] = [Math.round(this.now() - this.phaseAt), Math.round(this.now() - this.outputAt)];
    const stalled = this.phase === 'distilling' && silentMs >= STALLED_AFTER_MS;
    return { phase: this.phase, elapsedMs, silentMs, stalled, restarts: this.restarts };
  }
}
