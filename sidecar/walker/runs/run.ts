import { setTimeout as sleep } from 'node:timers/promises';
import type { Memory } from '../../memory/memory';
import { LASTING_FAILURES } from '../../models/agents/agent-calls';
import { addBills, type Bill } from '../../protocol/bill';
import { failureOf, WaymarkError, type Failure } from '../../protocol/errors';
import type { EndStatus, RunState } from '../../protocol/runs';
import { parseAgentSeat } from '../../protocol/seat-agents';
import { builtinDistiller } from '../builtin';
import type { Distiller } from '../distiller';
import { countsOf, conversationLabel } from '../footprint';
import { walk } from '../walk';
import { Attempt } from './attempt';
import { budgetLeft, requireWithinBudget } from './budget';
import { FailureStreak } from './failure-streak';
import type { RunScope } from './candidates';
import { withSuspectsLast } from './run-queue';
import type { LogRecord, RunRecord } from './run-records';
import { toRunState } from './run-state';

const LOG_ENTRIES = 20;
const SAVE_GAP_MS = 500;
const LONGEST_SLEEP_MS = 2 ** 31 - 1;

export interface RunDependencies {
  scope: RunScope;
  /** The keys of the conversations to take, in order. */
  queue: readonly string[];
  /** The distiller's empty bill, which says whether it has a price. */
  zeroBill: Bill;
  /** What the run had spent before it was continued. */
  spent: Bill;
  /** Called for each conversation, so that an API key corrected during a pause is picked up. */
  distiller: () => Promise<Distiller>;
  /** Calls back if a conversation is private, or when it becomes so. Returns a function that stops watching. */
  whenPrivate: (conversation: string, then: () => void) => () => void;
  /** Whether the distiller has a fault on record, such as a refused key. */
  hasFault: () => boolean;
  countUnpricedCalls: () => number;
  interactive: boolean;
  save: () => void;
  /** Stores the conversations that it has not filed, for continuing it. */
  saveLeft: (keys: string[]) => void;
  changed: () => void;
}

/** Walks owed conversations one at a time. The user can pause, skip, restart or stop it. */
export class Run {
  readonly memory: Memory;
  readonly zeroBill: Bill;
  private queue: string[];
  /** The failed conversations that paused the run, and are taken again when it resumes. */
  private retry: string[] = [];
  private readonly filed = new Set<string>();
  private readonly failures: FailureStreak;
  private spent: Bill;
  private attempt?: Attempt;
  private ending?: EndStatus;
  private sleepAbort = new AbortController();
  private workedMs = 0;
  private workedCount = 0;
  private savedAtMs = -Infinity;

  constructor(
    readonly record: RunRecord,
    private readonly deps: RunDependencies,
  ) {
    this.queue = withSuspectsLast(deps.queue, record.suspects);
    this.failures = new FailureStreak(parseAgentSeat(record.distiller) && LASTING_FAILURES);
    this.spent = deps.spent;
    this.memory = deps.scope.memory;
    this.zeroBill = deps.zeroBill;
  }

  /** `stillHolds` says whether the user has yet to put right what paused the run. */
  state(stillHolds: (cause: Failure) => boolean): RunState {
    const { record, attempt, memory } = this;
    const left = this.queue.length + this.retry.length;
    const pausesMs = Math.max(0, left - 1) * (record.options.pauseSeconds ?? 0) * 1000;
    return toRunState(record, memory, {
      bill: attempt ? addBills(this.spent, attempt.bill) : this.spent,
      countUnpricedCalls: this.deps.countUnpricedCalls,
      left,
      cause: record.cause && stillHolds(record.cause) ? record.cause : undefined,
      current: attempt && { conversation: conversationLabel(memory, attempt.conversation), ...attempt.progress() },
      leftMs: this.workedCount === 0 ? undefined : Math.round((this.workedMs / this.workedCount) * left + pausesMs),
    });
  }

  pause(): void {
    if (this.record.status === 'running') this.setStatus(this.attempt ? 'pausing' : 'paused');
  }

  resume(): void {
    const { record } = this;
    if (record.status !== 'paused' && record.status !== 'pausing') return;
    const retry = this.retry.splice(0);
    this.queue = withSuspectsLast([...retry, ...this.queue], record.suspects);
    record.position -= retry.length;
    record.counts.failed -= retry.length;
    record.cause = undefined;
    this.setStatus('running');
  }

  /**
   * Aborts the call in progress, and either repeats it or moves to the next conversation. Given the id of the
   * conversation that the user saw, it does nothing once the run has moved on.
   */
  drop(instead: 'restart' | 'skip', seen?: string): void {
    const { attempt } = this;
    if (seen !== undefined && (!attempt || conversationLabel(this.memory, attempt.conversation).id !== seen)) return;
    if (!attempt) throw new WaymarkError('no-run', `The run is between conversations, so there is none to ${instead}.`);
    attempt.drop(instead);
  }

  /** Ends the run after the current conversation, or immediately with `atOnce`. */
  end(status: EndStatus, { cause, atOnce }: { cause?: Failure; atOnce?: boolean } = {}): void {
    if (cause) this.record.cause = cause;
    this.ending ??= status;
    if (atOnce) this.attempt?.drop('abandon');
    this.setStatus('stopping');
  }

  /** Runs to the end. It never rejects: an error ends the run as failed. */
  async execute(): Promise<void> {
    const { record, deps } = this;
    try {
      for (let key; (key = await this.next()) !== undefined;) await this.processConversation(key);
      const cause = this.ending ? undefined : this.failures.failureIfNoneSucceeded();
      if (cause) this.end('failed', { cause });
      record.status = !this.hasMore() && this.ending !== 'failed' ? 'done' : (this.ending ?? 'done');
      if (record.status === 'done' && record.counts.failed > 0) record.cause = this.failures.lastFailure();
      deps.saveLeft(deps.queue.filter((key) => !this.filed.has(key)));
      deps.save();
    } catch (error) {
      [record.status, record.cause] = ['failed', failureOf(error)];
    }
  }

  private hasMore(): boolean {
    return this.queue.length + this.retry.length > 0;
  }

  private setStatus(status: RunRecord['status']): void {
    this.record.status = status;
    this.sleepAbort.abort();
    this.deps.changed();
  }

  /** Returns the next conversation, after the configured gap and any pause. */
  private async next(): Promise<string | undefined> {
    const { record } = this;
    const readyAt = performance.now() + (record.position > 0 ? (record.options.pauseSeconds ?? 0) * 1000 : 0);
    while (!this.ending && this.hasMore()) {
      if (record.status === 'pausing') this.setStatus('paused');
      const waitMs = record.status === 'paused' ? LONGEST_SLEEP_MS : readyAt - performance.now();
      if (waitMs <= 0) return this.queue[0];
      this.sleepAbort = new AbortController();
      await sleep(waitMs, undefined, { signal: this.sleepAbort.signal }).catch(() => undefined);
    }
    return undefined;
  }

  private async processConversation(conversation: string): Promise<void> {
    const { record } = this;
    const began = performance.now();
    const attempt = (this.attempt = new Attempt(conversation));
    const unwatch = this.deps.whenPrivate(conversation, () => attempt.drop('skip'));
    let failure = await this.walk(attempt);
    while (failure && attempt.restartIfRequested()) failure = await this.walk(attempt);

    unwatch();
    this.attempt = undefined;
    this.spent = addBills(this.spent, attempt.bill);
    const filed = countsOf(attempt.effects);
    for (const kind of ['created', 'updated', 'protected'] as const) record.counts[kind] += filed[kind];

    if (failure?.code === 'budget-reached') {
      this.end('budget', { cause: failure });
    } else if (!failure || attempt.dropped !== 'abandon') {
      const outcome = !failure ? 'ingested' : attempt.dropped === 'skip' ? 'skipped' : 'failed';
      if (outcome === 'ingested')
        [this.workedMs, this.workedCount] = [this.workedMs + performance.now() - began, this.workedCount + 1];
      this.recordOutcome({
        conversation,
        outcome,
        effects: attempt.effects,
        bill: attempt.bill,
        failure: outcome === 'failed' ? failure : undefined,
      });
    }
    // The notes and the ledger are on disk already. A crash costs only the last moment's counts of work that was free.
    const isRoutine =
      record.status === 'running' && !record.options.pauseSeconds && !failure && attempt.bill.calls === 0;
    if (!isRoutine || performance.now() - this.savedAtMs >= SAVE_GAP_MS) {
      this.deps.save();
      this.savedAtMs = performance.now();
    }
    this.deps.changed();
  }

  private async walk(attempt: Attempt): Promise<Failure | undefined> {
    const { record, deps } = this;
    try {
      await walk({
        ...deps.scope,
        conversation: attempt.conversation,
        distiller: await deps.distiller(),
        call: {
          purpose: 'run',
          project: record.project.id,
          run: record.id,
          signal: attempt.signal,
          admit: (reserve) => requireWithinBudget(record.options, addBills(this.spent, attempt.bill), reserve),
          leftUsd: () => budgetLeft(record.options, addBills(this.spent, attempt.bill)).budgetUsd ?? Infinity,
          onBill(bill) {
            attempt.updateBill(bill);
            deps.changed();
          },
        },
        onPhase(phase) {
          attempt.setPhase(phase);
          deps.changed();
        },
        onSaved: (effects) => attempt.addSaved(effects),
      });
      return undefined;
    } catch (error) {
      return failureOf(error);
    }
  }

  private recordOutcome(entry: LogRecord): void {
    const { record } = this;
    this.queue.shift();
    record.position++;
    record.concluded++;
    record.counts[entry.outcome]++;
    record.log = [entry, ...record.log].slice(0, LOG_ENTRIES);
    if (entry.outcome === 'ingested') {
      record.counts.owed--;
      this.filed.add(entry.conversation);
      this.failures.recordSuccess(entry.bill.calls > 0 || record.distiller === builtinDistiller.name);
    }
    if (!entry.failure) return;

    record.modelAtFault = this.deps.hasFault();
    if (this.failures.blamesConversation(entry.failure))
      record.suspects = [...new Set(record.suspects).add(entry.conversation)];
    const decision = this.failures.recordFailure(entry.conversation, entry.failure);
    if (decision.verdict === 'go-on' || this.ending) return;
    record.cause = entry.failure;
    if (decision.verdict !== 'pause' || !this.deps.interactive) {
      this.end('failed');
      return;
    }
    this.retry = decision.retry;
    this.setStatus('paused');
  }
}
