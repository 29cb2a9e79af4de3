import type { WalkEffects } from '../../conversations/ledger';
import { addBills, emptyBill, type Bill } from '../../protocol/bill';
import type { WalkPhase, RunState } from '../../protocol/runs';
import { addEffects, noEffects } from '../footprint';

const STALLED_AFTER_MS = 60_000;

/** A run's work on one conversation, through any restarts. */
export class Attempt {
  effects: WalkEffects = noEffects();
  /** Why the current call was aborted, if it was. */
  dropped?: 'restart' | 'skip' | 'abandon';
  private abort = new AbortController();
  private phase: WalkPhase = 'reading';
  private phaseAt: number;
  private outputAt: number;
  private restarts = 0;
  private billBeforeRestart = emptyBill();
  private currentBill = emptyBill();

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
    return addBills(this.billBeforeRestart, this.currentBill);
  }

  setPhase(phase: WalkPhase): void {
    this.phase = phase;
    this.phaseAt = this.outputAt = this.now();
  }

  updateBill(bill: Bill): void {
    if (
      bill.tokens.output + bill.tokens.thinking !==
      this.currentBill.tokens.output + this.currentBill.tokens.thinking
    ) {
      this.outputAt = this.now();
    }
    this.currentBill = bill;
  }

  addSaved(effects: WalkEffects): void {
    this.effects = addEffects(this.effects, effects);
  }

  drop(instead: 'restart' | 'skip' | 'abandon'): void {
    if (this.dropped === undefined || instead !== 'restart') this.dropped = instead;
    this.abort.abort();
  }

  /** Resets for a new call and returns true, if a restart was requested. */
  restartIfRequested(): boolean {
    if (this.dropped !== 'restart') return false;
    [this.billBeforeRestart, this.currentBill] = [this.bill, emptyBill()];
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
