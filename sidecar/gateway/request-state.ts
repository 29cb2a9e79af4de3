import type { CacheMiss } from '../protocol/gateway';
import type { ProxyRequest } from './http/forward';
import type { MatchedRequest } from './memory-injector';
import type { RoutePolicy, Route } from './route';
import type { WireFormat } from './wire/wire-format';

/** What the gateway knows about one model request as it is processed. */
export interface RequestState {
  route: Route;
  policy: RoutePolicy;
  wire: WireFormat;
  /** Its body is the one that goes upstream, rewritten or not. */
  proxied: ProxyRequest;
  at: number;
  model?: string;
  matched?: MatchedRequest;
  /** Why the client's original body is forwarded unchanged, if it is. */
  bypass?: CacheMiss;
  /** True when a note was removed from an earlier block since the conversation's last request. */
  altered?: boolean;
  reuseKey?: string;
}
