import type { Settings } from '../../projects/settings';
import { totalTokens, type Bill } from '../../protocol/bill';
import { WaymarkError } from '../../protocol/errors';
import type { CapState } from '../../protocol/models';
import type { Store } from '../../store/store';
import { localDay } from './local-day';

const LIMITS = ['usd', 'requests', 'tokens'] as const;
type Limit = (typeof LIMITS)[number];
type Amounts = Partial<Record<Limit, number>>;

const TODAY = `FROM spend WHERE day = ? AND purpose = 'live'`;
/** Tolerance for floating-point error, so that a call that fits exactly is allowed. */
const EPSILON = 1e-9;

/** The daily spending cap on live walks, computed from the spend table, reservations included. */
export class DailyCap {
  private refused?: { day: string; needs: Amounts };

  constructor(
    private readonly machine: Store,
    private readonly settings: Settings,
    private readonly now: () => number,
  ) {}

  state(): CapState {
    const day = localDay(this.now());
    const limit = (name: Limit, sql: string) => ({
      used: this.machine.count(sql, [day]),
      cap: this.settings.get(`cap.${name}`),
    });
    const limits = {
      usd: limit('usd', `SELECT SUM(usd) ${TODAY}`),
      requests: limit('requests', `SELECT COUNT(*) ${TODAY} AND usd IS NULL`),
      tokens: limit('tokens', `SELECT SUM(input + cached + output + thinking) ${TODAY} AND usd IS NULL`),
    };
    const usedUp = LIMITS.find((name) => limits[name].used > 0 && limits[name].used >= limits[name].cap);
    const reached = usedUp ?? (this.refused?.day === day ? exceeded(limits, this.refused.needs) : undefined);
    return { day, ...limits, reached: reached !== undefined, limit: reached };
  }

  /** Throws 'cap-reached' unless a live call that costs `reserve` fits in what is left today. */
  check(model: string, reserve: Bill): void {
    const state = this.state();
    const needs = this.needs(model, reserve, state.day);
    const limit = exceeded(state, needs);
    this.refused = limit && { day: state.day, needs };
    if (!limit) return;
    const amount = (value: number) => (limit === 'usd' ? `$${Number(value.toFixed(4))}` : `${value} ${limit}`);
    throw new WaymarkError(
      'cap-reached',
      `Live walks have reached the daily cap of ${amount(state[limit].cap)} (${amount(state[limit].used)} used). ` +
        `New turns stay owed, and recall goes on. Wait until tomorrow, or raise it.`,
      { action: 'change-setting', setting: `cap.${limit}` },
    );
  }

  /**
   * A provider may report costs for a model with no price on file. Its next call is then estimated at today's average.
   */
  private needs(model: string, reserve: Bill, day: string): Amounts {
    if (reserve.usd !== null) return { usd: reserve.usd };
    const usd = this.machine.count(`SELECT AVG(usd) ${TODAY} AND model = ? AND usd > 0`, [day, model]);
    return { usd, requests: 1, tokens: totalTokens(reserve.tokens) };
  }
}

function exceeded(limits: Pick<CapState, Limit>, needs: Amounts): Limit | undefined {
  return LIMITS.find((name) => {
    const need = needs[name] ?? 0;
    return need > 0 && limits[name].used + need > limits[name].cap + EPSILON;
  });
}
