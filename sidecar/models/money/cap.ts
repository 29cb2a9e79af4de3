import type { Settings } from '../../projects/settings';
import { totalTokens, type Bill } from '../../protocol/bill';
import { WaymarkError } from '../../protocol/errors';
import type { CapState } from '../../protocol/models';
import type { Store } from '../../store/store';
import { dayOf } from './days';

const LIMITS = ['usd', 'requests', 'tokens'] as const;
type Limit = (typeof LIMITS)[number];
type Needs = Partial<Record<Limit, number>>;

const TODAY = `FROM spend WHERE day = ? AND purpose = 'live'`;
/** Sums of prices carry rounding noise, which must not refuse a call that fits exactly. */
const NOISE = 1e-9;

/** The daily cap on live walks. It is worked out from the spend table, reservations included. */
export class Cap {
  private refused?: { day: string; needs: Needs };

  constructor(
    private readonly machine: Store,
    private readonly settings: Settings,
    private readonly now: () => number,
  ) {}

  state(): CapState {
    const day = dayOf(this.now());
    const limit = (name: Limit, sql: string) => ({
      used: this.machine.count(sql, [day]),
      cap: this.settings.get(`cap.${name}`),
    });
    const limits = {
      usd: limit('usd', `SELECT SUM(usd) ${TODAY}`),
      requests: limit('requests', `SELECT COUNT(*) ${TODAY} AND usd IS NULL`),
      tokens: limit('tokens', `SELECT SUM(input + cached + output + thinking) ${TODAY} AND usd IS NULL`),
    };
    const usedUp = Object.values(limits).some(({ used, cap }) => used > 0 && used >= cap);
    const stillRefused = this.refused?.day === day && exceeded(limits, this.refused.needs) !== undefined;
    return { day, ...limits, reached: usedUp || stillRefused };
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

  /** A provider may report costs for a model that has no price on file. The next is then taken to be like today's. */
  private needs(model: string, reserve: Bill, day: string): Needs {
    if (reserve.usd !== null) return { usd: reserve.usd };
    const usd = this.machine.count(`SELECT AVG(usd) ${TODAY} AND model = ? AND usd > 0`, [day, model]);
    return { usd, requests: 1, tokens: totalTokens(reserve.tokens) };
  }
}

function exceeded(limits: Pick<CapState, Limit>, needs: Needs): Limit | undefined {
  return LIMITS.find((name) => {
    const need = needs[name] ?? 0;
    return need > 0 && limits[name].used + need > limits[name].cap + NOISE;
  });
}
