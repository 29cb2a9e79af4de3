import { setTimeout as sleep } from 'node:timers/promises';
import { addBills, emptyBill, type Bill } from '../../protocol/bill';
import { failureOf, WaymarkError, type Failure } from '../../protocol/errors';
import type { EndStatus, RunState } from '../../protocol/runs';
import type { Distiller } from '../distiller';
import { countsOf, labelOf } from '../footprint';
import { walk } from '../walk';
import { Attempt } from './attempt';
import { admit } from './budget';
import { FailureStreak } from './failures';
import { owedInOrder, type Reach } from './queue';
import type { LogRecord, RunRecord } from './records';
import { stateOf } from './state';

const LOG_ENTRIES = 20;
const LONGEST_SLEEP_MS = 2 ** 31 - 1;

export interface RunParts {
  reach: Reach;
  /** The conversations that were given by path. The run is about the whole store without them. */
  among?: ReadonlySet<string>;
  /** Asked for each conversation, so that a key that was fixed during a pause is used. */
  distiller: () => Promise<Distiller>;
  /** Calls back if a conversation is private, or once it becomes so. Gives the way to stop watching. */
  whenPrivate: (conversation: string, then: () => void) => () => void;
  interactive: boolean;
  save: () => void;
  changed: () => void;
}

/** Takes owed conversations one at a time, under the person's control. */
export class Run {
  private readonly queue: string[];
  private readonly failures = new FailureStreak();
  private spent: Bill;
  private attempt?: Attempt;
  private ending?: EndStatus;
  private rest = new AbortController();
  private workedMs = 0;
  private worked = 0;

  constructor(
    readonly record: RunRecord,
    private readonly parts: RunParts,
  ) {
    const owed = owedInOrder(parts.reach, parts.among);
    this.queue = owed.slice(0, record.options.limit).map(({ key }) => key);
    this.spent = emptyBill(record.priced ? 0 : null);
    record.total = this.queue.length;
    record.counts.owed = owed.length;
  }

  state(): RunState {
    const { record, attempt } = this;
    const { memory } = this.parts.reach;
    const left = record.total - record.position;
    const pausesMs = Math.max(0, left - 1) * (record.options.pauseSeconds ?? 0) * 1000;
    return {
      ...stateOf(record, memory, attempt ? addBills(this.spent, attempt.bill) : this.spent),
      current: attempt && { conversation: labelOf(memory, attempt.conversation), ...attempt.progress() },
      leftMs: this.worked === 0 ? null : Math.round((this.workedMs / this.worked) * left + pausesMs),
    };
  }

  pause(): void {
    if (this.record.status === 'running') this.become(this.attempt ? 'pausing' : 'paused');
  }

  resume(): void {
    this.record.cause = undefined;
    if (this.record.status === 'paused' || this.record.status === 'pausing') this.become('running');
  }

  /** Drops the call in progress, to make it afresh or to move on. */
  drop(instead: 'restart' | 'skip'): void {
    if (!this.attempt)
      throw new WaymarkError('no-run', `The run is between conversations, so there is none to ${instead}.`);
    this.attempt.drop(instead);
  }

  /** Ends the run once the current conversation has landed, or at once. */
  end(status: EndStatus, { cause, atOnce }: { cause?: Failure; atOnce?: boolean } = {}): void {
    if (cause) this.record.cause = cause;
    this.ending ??= status;
    if (atOnce) this.attempt?.drop('abandon');
    this.become('stopping');
  }

  /** Never rejects: a fault ends the run with its cause. */
  async work(): Promise<void> {
    const { record, parts } = this;
    try {
      for (let key; (key = await this.next()) !== undefined;) await this.take(key);
      const cause = this.ending ? undefined : this.failures.ofAll();
      if (cause) this.end('failed', { cause });
      record.status = this.queue.length === 0 && this.ending !== 'failed' ? 'done' : (this.ending ?? 'done');
      record.counts.owed = owedInOrder(parts.reach, parts.among).length;
      parts.save();
    } catch (error) {
      [record.status, record.cause] = ['failed', failureOf(error)];
    }
  }

  private become(status: RunRecord['status']): void {
    this.record.status = status;
    this.rest.abort();
    this.parts.changed();
  }

  /** Waits out the gap between conversations, and any pause. */
  private async next(): Promise<string | undefined> {
    const { record } = this;
    const readyAt = performance.now() + (record.position > 0 ? (record.options.pauseSeconds ?? 0) * 1000 : 0);
    while (!this.ending && this.queue.length > 0) {
      if (record.status === 'pausing') this.become('paused');
      const waitMs = record.status === 'paused' ? LONGEST_SLEEP_MS : readyAt - performance.now();
      if (waitMs <= 0) return this.queue[0];
      this.rest = new AbortController();
      await sleep(waitMs, undefined, { signal: this.rest.signal }).catch(() => undefined);
    }
    return undefined;
  }

  private async take(conversation: string): Promise<void> {
    const { record } = this;
    const began = performance.now();
    const attempt = (this.attempt = new Attempt(conversation));
    const unwatch = this.parts.whenPrivate(conversation, () => attempt.drop('skip'));
    let failure = await this.walk(attempt);
    while (failure && attempt.beginAgain()) failure = await this.walk(attempt);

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
        [this.workedMs, this.worked] = [this.workedMs + performance.now() - began, this.worked + 1];
      this.conclude({
        conversation,
        outcome,
        effects: attempt.effects,
        bill: attempt.bill,
        failure: outcome === 'failed' ? failure : undefined,
      });
    }
    this.parts.save();
    this.parts.changed();
  }

  private async walk(attempt: Attempt): Promise<Failure | undefined> {
    const { record, parts } = this;
    try {
      await walk({
        ...parts.reach,
        conversation: attempt.conversation,
        distiller: await parts.distiller(),
        call: {
          purpose: 'run',
          project: record.project.id,
          run: record.id,
          signal: attempt.signal,
          admit: (reserve) => admit(record.options, addBills(this.spent, attempt.bill), reserve),
          leftUsd: () => (record.options.budgetUsd ?? Infinity) - (addBills(this.spent, attempt.bill).usd ?? 0),
          onBill(bill) {
            attempt.billed(bill);
            parts.changed();
          },
        },
        onPhase(phase) {
          attempt.enter(phase);
          parts.changed();
        },
        onLanded: (effects) => attempt.landed(effects),
      });
      return undefined;
    } catch (error) {
      return failureOf(error);
    }
  }

  private conclude(entry: LogRecord): void {
    const { record } = this;
    this.queue.shift();
    record.position++;
    record.concluded++;
    record.counts[entry.outcome]++;
    record.log = [entry, ...record.log].slice(0, LOG_ENTRIES);
    if (entry.outcome === 'ingested') {
      record.counts.owed--;
      this.failures.landed();
    }
    if (!entry.failure) return;

    const judged = this.failures.failed(entry.conversation, entry.failure);
    if (judged.verdict === 'go-on' || this.ending) return;
    record.cause = entry.failure;
    if (judged.verdict !== 'pause' || !this.parts.interactive) {
      this.end('failed');
      return;
    }
    this.queue.unshift(...judged.retry);
    record.position -= judged.retry.length;
    record.counts.failed -= judged.retry.length;
    this.become('paused');
  }
}
