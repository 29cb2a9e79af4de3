import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { ImportedNote } from '../notes/import-format';
import { cleanName, cleanWording } from '../notes/wording';
import { placeMatcher } from '../projects/matching';
import type { Place } from '../projects/places';
import { failureOf, WaymarkError } from '../protocol/errors';
import type { HistoryFolder } from '../connect/history-folders';
import { readClaudeMemory } from '../transcripts/claude-memory';
import { listTranscripts } from '../transcripts/discovery';
import { peekTranscript } from '../transcripts/peek';
import type { Core } from '../core/core';

/** The notes that Claude Code itself keeps for a project, as carves of the agent's. */
export async function claudeMemoryNotes(services: Core, place: Place, history: HistoryFolder[]) {
  const folders = await memoryFolders(
    services,
    place,
    history.filter(({ agent }) => agent === 'claude-code'),
  );
  if (folders.length === 0) {
    throw new WaymarkError(
      'not-found',
      `Claude Code has no memory folder for ${place.folder}. Check CLAUDE_CONFIG_DIR.`,
    );
  }
  const notes: ImportedNote[] = [];
  const warnings: string[] = [];
  for (const read of folders.map((folder) => readClaudeMemory(folder))) {
    warnings.push(...read.warnings);
    for (const { name, body, description, kind, date, path } of read.notes) {
      try {
        const sources = [{ conversation: 'claude-code-memory', path, messages: [] }];
        const content = { ...cleanWording(body, description), kind, date, sources, cues: '', files: [] };
        notes.push({
          name: cleanName(name),
          content: { ...content, author: 'agent', state: 'active' },
          dated: true,
          versions: [],
        });
      } catch (error) {
        warnings.push(`${path} was left out. ${failureOf(error).message}`);
      }
    }
  }
  return { notes, warnings };
}

/**
 * Two folders can share one slug, so the transcripts beside a memory folder say whose it is. The slug decides only
 * once they have all been purged.
 */
async function memoryFolders({ machine }: Core, place: Place, history: HistoryFolder[]): Promise<string[]> {
  const placeOf = placeMatcher(machine);
  const found = new Set<string>();
  for (const root of history) {
    const claimed = new Set<string>();
    for (const path of listTranscripts(root).paths) {
      const folder = join(dirname(path), 'memory');
      const { cwd } = found.has(folder) || !existsSync(folder) ? { cwd: undefined } : await peekTranscript(path);
      if (cwd === undefined) continue;
      claimed.add(folder);
      if (cwd === place.folder || (place.project && placeOf({ cwd })?.project === place.project)) found.add(folder);
    }
    const bySlug = join(root.path, place.folder.replace(/[^A-Za-z0-9]/g, '-'), 'memory');
    if (!claimed.has(bySlug) && existsSync(bySlug)) found.add(bySlug);
  }
  return [...found];
}
