import type { Command } from 'commander';

export const addGatewayCommands: (program: Command) => void = () => undefined;
