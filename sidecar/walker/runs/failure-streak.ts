import type { ErrorCode, Failure } from '../../protocol/errors';

/** This many failures in a row pause a run, whatever their causes. */
const ANY_CAUSE_STREAK = 5;
/** Fewer are enough when the cause is clear. */
const CLEAR_CAUSE_STREAK = 3;
/** Errors that the next conversation would hit too, and that the user can correct. */
const PERSISTENT_ERRORS: ErrorCode[] = ['model-quota', 'model-login', 'model-network', 'model-timeout', 'no-window'];

/** Tracks consecutive failures, and decides whether a run goes on, pauses or gives up. */
export class FailureStreak {
  private streak: { conversation: string; code: ErrorCode }[] = [];
  private anySucceeded = false;
  private last?: Failure;

  /** One failure with a code in `atOnce` is enough to pause. */
  constructor(private readonly atOnce: readonly ErrorCode[] = []) {}

  /** A conversation that needed no call says nothing of the model, so only one that `provesDistiller` ends a streak. */
  recordSuccess(provesDistiller: boolean): void {
    if (provesDistiller) this.streak = [];
    this.anySucceeded = true;
  }

  lastFailure(): Failure | undefined {
    return this.last;
  }

  /**
   * The last failure, if no conversation has succeeded. A run that is too short for a streak must still end as failed.
   */
  failureIfNoneSucceeded(): Failure | undefined {
    return this.anySucceeded ? undefined : this.last;
  }

  /** Whether a failure may lie with its conversation, so that the others could still succeed. */
  blamesConversation({ code }: Failure): boolean {
    return !PERSISTENT_ERRORS.includes(code) && !this.atOnce.includes(code);
  }

  /** Records a failure. `retry` holds the conversations to try again after the pause. */
  recordFailure(
    conversation: string,
    failure: Failure,
  ): { verdict: 'go-on' | 'give-up' } | { verdict: 'pause'; retry: string[] } {
    const { code } = (this.last = failure);
    if (this.atOnce.includes(code)) return { verdict: 'pause', retry: [conversation] };
    this.streak.push({ conversation, code });
    const latest = this.streak.slice(-CLEAR_CAUSE_STREAK);
    if (latest.length < CLEAR_CAUSE_STREAK) return { verdict: 'go-on' };
    if (!this.anySucceeded && latest.every((one) => one.code === code)) return { verdict: 'give-up' };
    if (this.streak.length < ANY_CAUSE_STREAK && !latest.every((one) => PERSISTENT_ERRORS.includes(one.code)))
      return { verdict: 'go-on' };
    return { verdict: 'pause', retry: this.streak.splice(0).map((one) => one.conversation) };
  }
}
