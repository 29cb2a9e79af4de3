import type { Connection } from '../connect/connection';
import { isSwitchedOff } from '../connect/off-switch';
import { WaymarkError } from '../protocol/errors';
import type { Params, Result } from '../protocol/methods';

/** The methods by which a conversation reads memory or adds to it. Managing memory is left to work. */
const REFUSED = /^(?:tools\/|walk\/(?:extract|wake)$|notes\/(?:remember|reject)$|recall\/search$)/;

export function switchedOffError(): WaymarkError {
  return new WaymarkError('memory-off', 'WAYMARK=off keeps this conversation out of memory. Unset it to use memory.');
}

/** Under `WAYMARK=off`, a recall finds nothing and the other calls of a conversation are refused. Neither is sent. */
export function unlessSwitchedOff(request: Connection['request']): Connection['request'] {
  return async (method, params, signal) => {
    if (!isSwitchedOff()) return request(method, params, signal);
    if (REFUSED.test(method)) throw switchedOffError();
    if (method !== 'recall/inject') return request(method, params, signal);
    const { queries } = params as Params<'recall/inject'>;
    const off: Result<'recall/inject'> = { results: queries.map(() => ({ outcome: 'off', block: '', notes: [] })) };
    return off as Result<typeof method>;
  };
}
