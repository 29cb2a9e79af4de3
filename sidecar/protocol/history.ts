export const historyMethods = {};

export const historySettings = {};

export type HistoryEvents = object;
