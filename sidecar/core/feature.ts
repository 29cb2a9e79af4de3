import type { Attention, Finding } from '../protocol/sidecar';
import type { Target } from '../protocol/method-schema';

/** The optional hooks through which a feature takes part in the sidecar's lifetime, status and doctor. */
export interface Feature {
  /** True keeps the sidecar from exiting when idle. */
  busy?(): boolean;
  /** Called when the sidecar is asked to exit, while the stores are still open. */
  finish?(): Promise<void>;
  /** Problems to show in the status. */
  attention?(target: Target): Attention[] | Promise<Attention[]>;
  /** Results to show in the doctor's report. */
  findings?(target: Target): Finding[] | Promise<Finding[]>;
}
