/** Finds transcript files, in an agent's history folder or under a path that the user names. */
import { type Dirent, existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { ADAPTERS } from '../adapters';
import { ANY_FOLDER } from '../adapters/adapter';
import { failureOf, systemErrorCode } from '../protocol/errors';
import type { HistoryFolder } from '../connect/history-folders';
import { databaseHolding, databaseNamed } from './databases';

export interface TranscriptListing {
  paths: string[];
  unreadable: { path: string; reason: string }[];
}

const COMPRESSED = '.zst';
const SUBAGENT_FILE = /^agent-(?:a[a-z_]+-)?[\da-f]{6,}\.jsonl$/;

/** The transcripts in an agent's history folder, without those of subagents. It opens no transcript. */
export function listTranscripts({ agent, path }: HistoryFolder): TranscriptListing {
  const { layouts } = ADAPTERS[agent];
  const listing: TranscriptListing = { paths: [], unreadable: [] };

  function entriesIn(folder: string): Dirent[] {
    try {
      return readdirSync(folder, { withFileTypes: true });
    } catch (error) {
      const absent = systemErrorCode(error) === 'ENOENT' || systemErrorCode(error) === 'ENOTDIR';
      const known = listing.unreadable.some((fault) => fault.path === folder);
      if (!absent && !known) listing.unreadable.push({ path: folder, reason: failureOf(error).message });
      return [];
    }
  }

  function descend(folder: string, [step, ...rest]: string[], file: RegExp): void {
    if (step === undefined) {
      const files = entriesIn(folder).filter((entry) => !entry.isDirectory() && file.test(entry.name));
      for (const name of withoutCompressedTwins(withoutSupersededJson(files.map((entry) => entry.name))))
        listing.paths.push(folder + sep + name);
    } else if (step === ANY_FOLDER) {
      for (const entry of entriesIn(folder)) if (!entry.isFile()) descend(folder + sep + entry.name, rest, file);
    } else descend(folder + sep + step, rest, file);
  }

  for (const { routes, file } of layouts) for (const route of routes) descend(resolve(path), route, file);
  return listing;
}

/** Like `listTranscripts`, with the conversations in each database in place of its file. */
export async function listConversations(folder: HistoryFolder): Promise<TranscriptListing> {
  const { database } = ADAPTERS[folder.agent];
  const listing = listTranscripts(folder);
  if (!database) return listing;
  // A variable may name the database itself, in place of a folder.
  const files = listing.paths.length === 0 && linkTarget(folder.path)?.isFile() ? [folder.path] : listing.paths;
  listing.paths = [];
  for (const path of files) {
    try {
      listing.paths = listing.paths.concat(await database.list(path));
    } catch (error) {
      listing.unreadable.push({ path, reason: failureOf(error).message });
    }
  }
  return listing;
}

/** An agent that moves a conversation from `.json` to `.jsonl` leaves the old file behind. */
function withoutSupersededJson(names: string[]): string[] {
  if (!names.some((name) => name.endsWith('.json'))) return names;
  const all = new Set(names);
  return names.filter((name) => !name.endsWith('.json') || !all.has(`${name}l`));
}

/** While Codex compresses a rollout or resumes one, both forms exist, and the plain one is the newer. */
function withoutCompressedTwins(names: string[]): string[] {
  const twins = new Set(names.map((name) => name + COMPRESSED));
  return names.filter((name) => !twins.has(name));
}

/** Where a transcript is now: Codex compresses a rollout that has gone quiet, and expands it again to resume it. */
export function presentPath(path: string): string {
  const twin = path.endsWith(COMPRESSED) ? path.slice(0, -COMPRESSED.length) : path + COMPRESSED;
  return !existsSync(path) && existsSync(twin) ? twin : path;
}

const TRANSCRIPT_FILE = /\.(?:json|jsonl|ndjson)(?:\.zst)?$/i;
const METADATA_FILE =
  /^\._|(?:^|\.)(?:meta|workspace)\.json$|^(?:sessions-index|session_index|external_agent_session_imports|projects|logs|settings|package|package-lock|tsconfig)\.jsonl?$/;
const IGNORED_FOLDERS = new Set(['subagents', 'tool-results', 'chatEditingSessions', 'node_modules', '.git']);

/**
 * The transcripts at a path that the user named, sorted: the file itself, whatever it is called, or those anywhere in
 * the folder. Throws the system's error if the path or a folder in it cannot be read.
 */
export function transcriptsUnder(path: string): string[] {
  if (databaseHolding(path) || !statSync(path).isDirectory()) return [path];
  const visited = new Set<string>();

  function walk(folder: string): string[] {
    const real = realpathSync(folder);
    if (visited.has(real)) return [];
    visited.add(real);
    const files: string[] = [];
    const folders: string[] = [];
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const { name } = entry;
      const target = entry.isSymbolicLink() ? linkTarget(join(folder, name)) : entry;
      if (target?.isDirectory() && !IGNORED_FOLDERS.has(name)) folders.push(name);
      const isTranscript = TRANSCRIPT_FILE.test(name) && !METADATA_FILE.test(name) && !SUBAGENT_FILE.test(name);
      if (target?.isFile() && (isTranscript || databaseNamed(name))) files.push(name);
    }
    // Elsewhere two files that differ only by extension may be two conversations.
    const kept = /[\\/](?:chats|chatSessions|emptyWindowChatSessions)$/.test(real)
      ? withoutSupersededJson(files)
      : files;
    return [
      ...withoutCompressedTwins(kept).map((name) => join(folder, name)),
      ...folders.sort().flatMap((name) => walk(join(folder, name))),
    ];
  }

  return walk(path).sort();
}

/** Undefined for a dangling or circular link. */
function linkTarget(path: string) {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}
