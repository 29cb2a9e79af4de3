/** Turns VS Code's URIs and workspace files into paths. */
import { basename, dirname, join, resolve } from 'node:path';
import type { TranscriptOrigin } from '../../transcripts/format';
import { asObject, objectsIn, nonEmptyString } from '../../transcripts/json';
import { readMetadataJson } from '../../transcripts/metadata-files';

/** The path in a file's URI, given as text or in parts, on the machine that holds the file. */
export function pathOf(uri: unknown): string | undefined {
  const { scheme, authority, path } = typeof uri === 'string' ? partsOf(uri) : asObject(uri);
  if (typeof path !== 'string' || (scheme !== 'file' && scheme !== 'vscode-remote')) return undefined;
  if (/^\/[a-z]:/i.test(path)) return path.slice(1).replaceAll('/', '\\');
  const share = scheme === 'file' && nonEmptyString(authority);
  return share ? `//${share}${path}`.replaceAll('/', '\\') : path;
}

function partsOf(uri: string) {
  const [, scheme, authority, path = ''] = /^([\w-]+):\/\/([^/]*)([^?#]*)/.exec(uri) ?? [];
  try {
    return { scheme, authority, path: decodeURIComponent(path) };
  } catch {
    return { scheme, authority, path };
  }
}

/** A chat belongs to the folder that its window had open, or to the first folder of a workspace of several. */
export async function workspaceOrigin(transcript: string): Promise<TranscriptOrigin | undefined> {
  const sessions = dirname(resolve(transcript));
  if (basename(sessions) === 'emptyWindowChatSessions') return {};
  if (basename(sessions) !== 'chatSessions') return undefined;
  const { folder, workspace } = await readMetadataJson(join(sessions, '..', 'workspace.json'));
  const cwd = pathOf(folder) ?? (await firstFolderOf(pathOf(workspace)));
  return cwd ? { cwd } : {};
}

async function firstFolderOf(workspace: string | undefined): Promise<string | undefined> {
  if (!workspace) return undefined;
  const [first] = objectsIn((await readMetadataJson(workspace)).folders);
  const path = nonEmptyString(first?.path);
  return path ? resolve(dirname(workspace), path) : (pathOf(first?.uri) ?? dirname(workspace));
}
