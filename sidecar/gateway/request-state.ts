import type { Passage } from './http/forward';
import type { Wire } from './wire/wire';
import type { Miss } from '../protocol/gateway';
import type { Placing } from './injecting';
import type { Policy, Route } from './route';

/** One request for a model's reply, on its way. */
export interface Flight {
  route: Route;
  policy: Policy;
  wire: Wire;
  /** With the body that goes upstream. */
  passage: Passage;
  at: number;
  model?: string;
  placing?: Placing;
  /** Set when the client's own bytes go upstream, whatever that does to the prefix. */
  override?: Miss;
  /** True when a note has left an earlier block since the conversation's last request. */
  altered?: boolean;
  reuseKey?: string;
}
