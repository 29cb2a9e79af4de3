import type { Command } from 'commander';

export const addEvidenceCommands: (program: Command) => void = () => undefined;
