/** Limits on one client's requests. Each is far above real use. */
export const LIMITS = {
  /** Piped input travels as base64 inside one message. */
  pipedMb: 128,
  messageMb: 192,
  /** Levels of objects and arrays in a call's params. */
  nesting: 200,
  callsAtOnce: 1000,
};

export const MB = 1024 * 1024;
