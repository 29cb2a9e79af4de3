import type { Command } from 'commander';

export const addEmbedderCommands: (program: Command) => void = () => undefined;
