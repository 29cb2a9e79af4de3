/** Turns a request's options, or an unfinished run's, into what selects the conversations and their turns. */
import type { Memory } from '../../memory/memory';
import type { Settings } from '../../projects/settings';
import { WaymarkError } from '../../protocol/errors';
import type { Target } from '../../protocol/method-schema';
import type { RunOptions } from '../../protocol/runs';
import type { RunScope } from './candidates';

/** A run reads the project's history unless it is given paths, and a store file has no history. */
export function requireRunSource({ db }: Target, paths: RunOptions['paths']): void {
  if (db === undefined || paths) return;
  throw new WaymarkError('bad-usage', 'A store file has no history of its own. Give the paths to ingest into it.');
}

/** The order and the pause default to the remembered ones. */
export function scopeOf(settings: Settings, memory: Memory, given: RunOptions, redoSince?: string): RunScope {
  if (given.missed && (given.paths || given.redo || given.onlyBuiltin))
    throw new WaymarkError('bad-usage', 'A run of what was missed picks its own turns. Give it no paths and no redo.', {
      action: 'ingest-missed',
    });
  const options = {
    ...given,
    order: given.order ?? settings.get('ingest.order'),
    pauseSeconds: given.pauseSeconds ?? settings.get('ingest.pauseSeconds'),
  };
  const missed = given.missed ? 'words' : undefined;
  return { memory, options, redoSince, missed, tools: settings.get('walk.tools', memory.id) };
}
