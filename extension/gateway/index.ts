import type { Parts } from '../commands/command';

export const registerGateway: (parts: Parts) => void = () => undefined;
