export const evidenceMethods = {};

/** What the sidecar tells clients about recall. */
export type EvidenceEvents = object;
