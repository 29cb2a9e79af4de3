import type { Command } from 'commander';

export const addSyncCommands: (program: Command) => void = () => undefined;
