import { emptyBill, totalTokens, type Bill } from '../../sidecar/protocol/bill';
import type { Usage } from '../../sidecar/protocol/models';

export const CHART_DAYS = 30;

export interface SpendDay {
  date: Date;
  bill: Bill;
  amount: number;
}

/** One bar for each recent day, including days with no calls. The unit is dollars, or tokens if nothing had a cost. */
export function spendDays({ days, total, cap }: Pick<Usage, 'days' | 'total'> & { cap: { day: string } }): {
  unit: 'usd' | 'tokens';
  days: SpendDay[];
} {
  const unit = total.usd ? 'usd' : 'tokens';
  return {
    unit,
    days: Array.from({ length: CHART_DAYS }, (_, index) => {
      // Today is the sidecar's date, which on a remote host may not be the window's.
      const utc = new Date(`${cap.day}T00:00:00Z`);
      utc.setUTCDate(utc.getUTCDate() - (CHART_DAYS - 1 - index));
      const day = utc.toISOString().slice(0, 10);
      const bill = days.find((spent) => spent.day === day) ?? emptyBill();
      return {
        date: new Date(`${day}T12:00:00`),
        bill,
        amount: unit === 'usd' ? (bill.usd ?? 0) : totalTokens(bill.tokens),
      };
    }),
  };
}
