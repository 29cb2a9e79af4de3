import { execFile } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { RepositoryState } from '../protocol/notes';
import type { Checkout } from './git-checkout';

const GIT_TIMEOUT_MS = 15_000;
const GIT_OUTPUT_BYTES = 16 * 1024 * 1024;
const MAX_REFLOG_ENTRIES = 5000;
/** Names of trunk branches. The remote's default branch counts too. */
export const TRUNKS = ['main', 'master', 'trunk', 'develop'];
/** Keeps the repository's configuration from running a program, and a partial clone from using the network. */
const SAFE_OPTIONS = [
  '--no-optional-locks',
  '--literal-pathspecs',
  ...['core.fsmonitor=false', 'log.showSignature=false', 'protocol.allow=never'].flatMap((setting) => ['-c', setting]),
];

/** Runs git and returns its output, or undefined if it failed. */
export type Git = (args: string[]) => Promise<string | undefined>;

export interface Refs {
  head: RepositoryState;
  trunks: string[];
  /** Each branch's tips, the local one first. */
  tips: Map<string, string[]>;
  local: Set<string>;
}

/** One entry of the reflog of HEAD. */
export interface ReflogEntry {
  commit: string;
  atMs: number;
  /** For a checkout, the branch or commit that was left. */
  from?: string;
}

export function gitIn({ root, gitDir }: Checkout): Git {
  // Not the process's working folder, where Windows would look for git.exe first.
  const place = ['-C', root, `--git-dir=${gitDir}`];
  const options = { timeout: GIT_TIMEOUT_MS, maxBuffer: GIT_OUTPUT_BYTES, windowsHide: true };
  return async (args) => {
    try {
      return (await promisify(execFile)('git', [...place, ...SAFE_OPTIONS, ...args], options)).stdout;
    } catch {
      return undefined;
    }
  };
}

export async function readRefs(git: Git): Promise<Refs> {
  const listed = await git([
    'for-each-ref',
    '--format=%(HEAD)\t%(objectname)\t%(refname)\t%(symref)',
    'refs/heads',
    'refs/remotes',
  ]);
  const nameOf = (ref: string) => ref.replace(/^refs\/(?:heads|remotes\/[^/]+)\//, '');
  const refs: Refs = { head: {}, trunks: [...TRUNKS], tips: new Map(), local: new Set() };
  for (const line of listed?.split('\n').filter(Boolean) ?? []) {
    const [mark, commit = '', ref = '', pointsTo] = line.split('\t');
    const branch = nameOf(ref);
    if (pointsTo) refs.trunks.push(nameOf(pointsTo));
    else refs.tips.set(branch, [...(refs.tips.get(branch) ?? []), commit]);
    if (ref.startsWith('refs/heads/')) refs.local.add(branch);
    if (mark === '*') refs.head = { branch, commit };
  }
  refs.head.commit ??= (await git(['rev-parse', '--verify', '--quiet', 'HEAD']))?.trim();
  return refs;
}

/** Latest first. */
export async function readReflog(git: Git): Promise<ReflogEntry[]> {
  const log = await git(['log', '-g', `-n${MAX_REFLOG_ENTRIES}`, '--date=unix', '--format=%H %gd %gs', 'HEAD', '--']);
  return [...(log ?? '').matchAll(/^(\w+) \S+@\{(\d+)\} (?:checkout: moving from (\S+) to )?/gm)].map(
    ([, commit = '', seconds, from]) => ({ commit, atMs: Number(seconds) * 1000, from }),
  );
}

/** A cheap fingerprint, from file times, that changes with most changes to a worktree's refs. */
export function refsStamp({ gitDir, commonDir }: Checkout): string {
  const own = ['HEAD', 'logs/HEAD'].map((name) => join(gitDir, name));
  const shared = ['packed-refs', 'refs/heads', 'refs/remotes/origin', 'reftable/tables.list'].map((name) =>
    join(commonDir, name),
  );
  return [...own, ...shared].map(stampOfFile).join();
}

function stampOfFile(path: string): string {
  try {
    const { mtimeMs, size, ino } = statSync(path);
    return `${mtimeMs} ${size} ${ino}`;
  } catch {
    return '';
  }
}
