import type { Parts } from '../commands/command';

export const registerHistory: (parts: Parts) => void = () => undefined;
