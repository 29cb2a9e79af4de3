import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { HistoryFolder } from '../connect/history-folders';
import type { Core } from '../core/core';
import type { ImportedNote } from '../notes/import-format';
import { importNotes } from '../notes/save-imported-notes';
import { cleanName, cleanNoteText } from '../notes/note-text';
import { placeMatcher } from '../projects/match-transcript';
import type { Place } from '../projects/places';
import { failureOf, WaymarkError } from '../protocol/errors';
import type { ImportCounts } from '../protocol/notes';
import type { Target } from '../protocol/method-schema';
import { readClaudeMemory } from '../adapters/claude-code/memory-files';
import { listTranscripts } from '../transcripts/discovery';
import { peekTranscript } from '../transcripts/peek';

/** Imports the notes that Claude Code itself keeps for a project, as the agent's carves. */
export async function importClaudeMemory(
  core: Core,
  target: Target,
  history: HistoryFolder[],
): Promise<ImportCounts & { warnings: string[] }> {
  const { notes, warnings } = await readProjectNotes(core, await core.targets.place(target), history);
  return { ...(await core.targets.write(target, ({ store }) => importNotes(store, notes))), warnings };
}

async function readProjectNotes(core: Core, place: Place, history: HistoryFolder[]) {
  const folders = await memoryFolders(
    core,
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
  for (const parsed of folders.map((folder) => readClaudeMemory(folder))) {
    warnings.push(...parsed.warnings);
    for (const { name, body, description, kind, date, path } of parsed.notes) {
      try {
        const sources = [{ conversation: 'claude-code-memory', path, messages: [] }];
        const content = { ...cleanNoteText(body, description), kind, date, sources, cues: '', files: [] };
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
 * Claude Code names a project's folder by a slug of its path, which two paths can share. So the transcripts beside a
 * memory folder decide whose it is, and the slug counts only when none is left.
 */
async function memoryFolders({ machine }: Core, place: Place, history: HistoryFolder[]): Promise<string[]> {
  const placeOf = placeMatcher(machine);
  const found = new Set<string>();
  for (const root of history) {
    const attributed = new Set<string>();
    for (const path of listTranscripts(root).paths) {
      const folder = join(dirname(path), 'memory');
      if (found.has(folder) || !existsSync(folder)) continue;
      // A transcript that cannot be read must not stop the import: its neighbours name the same folder.
      const { cwd } = await peekTranscript(path).catch(() => ({ cwd: undefined }));
      if (cwd === undefined) continue;
      attributed.add(folder);
      if (cwd === place.folder || (place.project && placeOf({ cwd })?.project === place.project)) found.add(folder);
    }
    const slugFolder = join(root.path, place.folder.replace(/[^A-Za-z0-9]/g, '-'), 'memory');
    if (!attributed.has(slugFolder) && existsSync(slugFolder)) found.add(slugFolder);
  }
  return [...found];
}
