import type { ErrorCode, Failure } from '../../protocol/errors';

const STREAK_LENGTH = 3;
/** Errors that the next conversation would hit too, and that the user can correct. */
const PERSISTENT_ERRORS: ErrorCode[] = ['model-quota', 'model-login', 'model-network', 'model-timeout', 'no-window'];

/** Tracks consecutive failures, and decides whether a run goes on, pauses or gives up. */
export class FailureStreak {
  private streak: { conversation: string; code: ErrorCode }[] = [];
  private anySucceeded = false;
  private last?: Failure;

  /** One failure with a code in `atOnce` is enough to pause. */
  constructor(private readonly atOnce: readonly ErrorCode[] = []) {}

  recordSuccess(): void {
    this.streak = [];
    this.anySucceeded = true;
  }

  /**
   * The last failure, if no conversation has succeeded. A run that is too short for a streak must still end as failed.
   */
  failureIfNoneSucceeded(): Failure | undefined {
    return this.anySucceeded ? undefined : this.last;
  }

  /** Records a failure. `retry` holds the conversations to try again after the pause. */
  recordFailure(
    conversation: string,
    failure: Failure,
  ): { verdict: 'go-on' | 'give-up' } | { verdict: 'pause'; retry: string[] } {
    const { code } = (this.last = failure);
    if (this.atOnce.includes(code)) return { verdict: 'pause', retry: [conversation] };
    this.streak.push({ conversation, code });
    const latest = this.streak.slice(-STREAK_LENGTH);
    if (latest.length < STREAK_LENGTH) return { verdict: 'go-on' };
    if (!this.anySucceeded && latest.every((one) => one.code === code)) return { verdict: 'give-up' };
    if (!latest.every((one) => PERSISTENT_ERRORS.includes(one.code))) return { verdict: 'go-on' };
    this.streak = [];
    return { verdict: 'pause', retry: latest.map((one) => one.conversation) };
  }
}
