import type { Command } from 'commander';

export const addAgentCommands: (program: Command) => void = () => undefined;
