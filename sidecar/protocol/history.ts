import { instructionMethods } from './instructions';

export const historyMethods = { ...instructionMethods };

export const historySettings = {};

export type HistoryEvents = object;
