/** What one client may ask of the sidecar. Each is far above real use. */
export const LIMITS = {
  /** Piped input travels as base64 inside one message. */
  pipedMb: 128,
  messageMb: 192,
  nesting: 200,
  callsAtOnce: 1000,
};

export const MB = 1024 * 1024;
