export const chatMethods = {};

/** What the sidecar tells clients about chat. */
export type ChatEvents = object;
