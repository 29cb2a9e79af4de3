import type { Connection } from './connection';
import { isSwitchedOff } from './off-switch';
import { WaymarkError } from '../protocol/errors';
import type { Params, Result } from '../protocol/methods';

/** The methods by which a conversation reads memory or adds to it. Managing memory is left to work. */
const REFUSED = /^(?:tools\/|walk\/(?:extract|wake)$|notes\/(?:remember|reject)$|recall\/search$|chat\/remember$)/;

export function switchedOffError(): WaymarkError {
  return new WaymarkError('memory-off', 'WAYMARK=off keeps this conversation out of memory. Unset it to use memory.');
}

/** Under `WAYMARK=off`, a recall finds nothing, a turn is not stored, and a conversation's other calls are refused. */
export function unlessSwitchedOff(request: Connection['request']): Connection['request'] {
  return async (method, params, signal) => {
    if (!isSwitchedOff()) return request(method, params, signal);
    if (REFUSED.test(method)) throw switchedOffError();
    return answerWhenOff(method, params) ?? request(method, params, signal);
  };
}

function answerWhenOff(
  method: string,
  params: unknown,
): Result<'recall/inject' | 'recall/prompt' | 'chat/store'> | undefined {
  const nothing = () => ({ outcome: 'off' as const, block: '', notes: [] });
  if (method === 'recall/inject') return { results: (params as Params<'recall/inject'>).queries.map(nothing) };
  if (method === 'recall/prompt') return nothing();
  return method === 'chat/store' ? { off: 'turned-off' } : undefined;
}
