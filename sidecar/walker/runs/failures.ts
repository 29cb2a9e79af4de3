import type { ErrorCode, Failure } from '../../protocol/errors';

const IN_A_ROW = 3;
/** Faults that the next conversation would meet too, and that a person can put right. */
const LASTING: ErrorCode[] = ['model-quota', 'model-login', 'model-network', 'model-timeout', 'no-window'];

/** Decides when failures stop being one conversation's bad luck. */
export class FailureStreak {
  private streak: { conversation: string; code: ErrorCode }[] = [];
  private anyLanded = false;
  private last?: Failure;

  landed(): void {
    this.streak = [];
    this.anyLanded = true;
  }

  /** The last failure, if nothing has landed. A run that is too short for a streak must not pass as done. */
  ofAll(): Failure | undefined {
    return this.anyLanded ? undefined : this.last;
  }

  /** `retry` holds the conversations to take again once a pause is over. */
  failed(
    conversation: string,
    failure: Failure,
  ): { verdict: 'go-on' | 'give-up' } | { verdict: 'pause'; retry: string[] } {
    const { code } = (this.last = failure);
    this.streak.push({ conversation, code });
    const latest = this.streak.slice(-IN_A_ROW);
    if (latest.length < IN_A_ROW) return { verdict: 'go-on' };
    if (!this.anyLanded && latest.every((one) => one.code === code)) return { verdict: 'give-up' };
    if (!latest.every((one) => LASTING.includes(one.code))) return { verdict: 'go-on' };
    this.streak = [];
    return { verdict: 'pause', retry: latest.map((one) => one.conversation) };
  }
}
