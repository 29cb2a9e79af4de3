import type { Parts } from '../commands/command';

export const registerSync: (parts: Parts) => void = () => undefined;
