import type { CheckedParams, MethodName, Result } from '../../protocol/methods';
import type { Client } from '../../core/clients';

/** What a handler knows about a call besides its params. */
export interface CallContext {
  client: Client;
  /** Aborts when the client cancels the call or goes away. */
  signal: AbortSignal;
}

/** A handler for each method, so that a missing one fails to compile. Handlers only delegate. */
export type Handlers = {
  [M in MethodName]: (params: CheckedParams<M>, call: CallContext) => Result<M> | Promise<Result<M>>;
};

/** The handlers for one area's part of the method table. */
export type HandlersOf<Table> = Pick<Handlers, keyof Table & MethodName>;
