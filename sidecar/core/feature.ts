import type { Attention, Finding } from '../protocol/sidecar';
import type { Target } from '../protocol/table';

/** What the sidecar's lifetime, status and doctor ask of a part that is built on the core. */
export interface Feature {
  /** True keeps the sidecar from exiting when idle. */
  busy?(): boolean;
  /** Called when the sidecar is asked to exit, while the stores are still open. */
  finish?(): Promise<void>;
  attention?(target: Target): Attention[] | Promise<Attention[]>;
  findings?(target: Target): Finding[] | Promise<Finding[]>;
}
