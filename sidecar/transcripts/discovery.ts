import { type Dirent, readdirSync, realpathSync, statSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { failureOf, systemCode } from '../protocol/errors';
import type { HistoryFolder } from '../connect/history-folders';
import type { Agent } from '../protocol/kinds';

export interface Listing {
  paths: string[];
  unreadable: { path: string; reason: string }[];
}

const ANY_FOLDER = '*';
const SUBAGENT_FILE = /^agent-(?:a[a-z_]+-)?[\da-f]{6,}\.jsonl$/;

/** The ways from a history folder down to its conversations, and what those are called. */
const LAYOUTS: Record<Agent, { routes: string[][]; file: RegExp }> = {
  'claude-code': { routes: [[ANY_FOLDER]], file: /^(?!agent-|\.).*\.jsonl$/ },
  codex: { routes: [[], [ANY_FOLDER, ANY_FOLDER, ANY_FOLDER]], file: /^rollout-.*\.jsonl$/ },
  copilot: {
    routes: [
      ['workspaceStorage', ANY_FOLDER, 'chatSessions'],
      ['globalStorage', 'emptyWindowChatSessions'],
    ],
    file: /^[^.].*\.jsonl?$/,
  },
  gemini: { routes: [[ANY_FOLDER, 'chats']], file: /^session-.*\.jsonl?$/ },
};

/** The main conversations in an agent's history folder. It lists folders and touches no file. */
export function listTranscripts({ agent, path }: HistoryFolder): Listing {
  const { routes, file } = LAYOUTS[agent];
  const listing: Listing = { paths: [], unreadable: [] };

  function entriesIn(folder: string): Dirent[] {
    try {
      return readdirSync(folder, { withFileTypes: true });
    } catch (error) {
      const absent = systemCode(error) === 'ENOENT' || systemCode(error) === 'ENOTDIR';
      const known = listing.unreadable.some((fault) => fault.path === folder);
      if (!absent && !known) listing.unreadable.push({ path: folder, reason: failureOf(error).message });
      return [];
    }
  }

  function follow(folder: string, [step, ...rest]: string[]): void {
    if (step === undefined) {
      const files = entriesIn(folder).filter((entry) => !entry.isDirectory() && file.test(entry.name));
      for (const name of withoutOlderTwins(files.map((entry) => entry.name))) listing.paths.push(folder + sep + name);
    } else if (step === ANY_FOLDER) {
      for (const entry of entriesIn(folder)) if (!entry.isFile()) follow(folder + sep + entry.name, rest);
    } else follow(folder + sep + step, rest);
  }

  for (const route of routes) follow(resolve(path), route);
  return listing;
}

/** An agent that moves a conversation from `.json` to `.jsonl` leaves the old file behind. */
function withoutOlderTwins(names: string[]): string[] {
  if (!names.some((name) => name.endsWith('.json'))) return names;
  const all = new Set(names);
  return names.filter((name) => !name.endsWith('.json') || !all.has(`${name}l`));
}

const TRANSCRIPT_FILE = /\.(?:json|jsonl|ndjson)$/i;
const SIDE_FILE =
  /^\._|(?:^|\.)(?:meta|workspace)\.json$|^(?:sessions-index|session_index|projects|logs|settings|package|package-lock|tsconfig)\.jsonl?$/;
const SIDE_FOLDERS = new Set(['subagents', 'tool-results', 'chatEditingSessions', 'node_modules', '.git']);

/**
 * The transcripts at a path that a person named, sorted: the file itself, whatever it is called, or those anywhere in
 * the folder. Throws the system's error if the path or a folder in it cannot be read.
 */
export function transcriptsUnder(path: string): string[] {
  if (!statSync(path).isDirectory()) return [path];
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
      if (target?.isDirectory() && !SIDE_FOLDERS.has(name)) folders.push(name);
      if (target?.isFile() && TRANSCRIPT_FILE.test(name) && !SIDE_FILE.test(name) && !SUBAGENT_FILE.test(name))
        files.push(name);
    }
    // Elsewhere two files that differ only by extension may be two conversations.
    const kept = /[\\/](?:chats|chatSessions|emptyWindowChatSessions)$/.test(real) ? withoutOlderTwins(files) : files;
    return [...kept.map((name) => join(folder, name)), ...folders.sort().flatMap((name) => walk(join(folder, name)))];
  }

  return walk(path).sort();
}

/** Undefined for a link that leads nowhere or to itself. */
function linkTarget(path: string) {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}
