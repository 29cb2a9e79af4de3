import type { Attention, Finding } from '../protocol/sidecar';
import type { Target } from '../protocol/method-schema';

/** The optional hooks through which a feature takes part in the sidecar's lifetime, status and doctor. */
export interface Feature {
  /** True keeps the sidecar from exiting when idle. */
  busy?(): boolean;
  /** Called when the sidecar is asked to exit, while the stores are still open. */
  finish?(): Promise<void>;
  /** The feature's present problems, which the status and the doctor both show. */
  attention?(target: Target): Attention[] | Promise<Attention[]>;
  /** What else the doctor reports. */
  findings?(target: Target): Finding[] | Promise<Finding[]>;
}
