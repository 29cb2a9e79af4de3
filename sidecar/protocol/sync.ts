export const syncMethods = {};

export const syncSettings = {};

export type SyncEvents = object;
