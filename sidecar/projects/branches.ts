import { join } from 'node:path';
import type { RepositoryState, Note } from '../protocol/notes';
import { readIfPresent } from '../system/files';
import { BoundedMap } from '../system/bounded-map';
import type { Checkout } from './git-checkout';
import { mergedShare } from './merge-detection';
import { CHANGED_FILES, readRecentChanges, type RecentChanges } from './recent-changes';
import { gitIn, readReflog, readRefs, refsStamp, TRUNKS, type Git, type ReflogEntry, type Refs } from './git-refs';

/** Cached answers expire after this, to catch the changes to refs that `refsStamp` misses. */
const CACHE_MS = 30_000;
const CHECKOUTS_KEPT = 50;
const MERGES_KEPT = 2000;
const MAX_SINGLE_QUESTIONS = 2;
/**
 * The share of a branch's changes that must be found for it to count as merged. It is lower for a deleted branch, which
 * may have gone on past its last known commit.
 */
const MERGED_SHARE = { open: 0.9, deleted: 0.5 };

type Unmerged = Note['unmerged'];

/** Cached git results, valid for one value of `refsStamp`. */
interface RefsCache {
  stamp: string;
  atMs: number;
  refs: () => Promise<Refs>;
  moves: () => Promise<ReflogEntry[]>;
  changes: () => Promise<RecentChanges>;
  askedForChanges: number;
  unmerged: Map<string, Promise<Unmerged>>;
}

/** Cached queries about one worktree's branches. Without git, no branch is known. */
export class Branches {
  private readonly git: Git;
  private cache?: RefsCache;
  private readonly mergedShares = new BoundedMap<number | undefined>(MERGES_KEPT);
  private readonly lastAnswers = new Map<string, Unmerged>();
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly checkout: Checkout) {
    this.git = gitIn(checkout);
  }

  /** The current branch and commit. A detached HEAD has no branch, and a new repository no commit. */
  async now(): Promise<RepositoryState> {
    const { head } = await this.currentCache().refs();
    return head;
  }

  /** The branch and commit at some time according to the reflog, and when the branch was last switched before then. */
  async at(date: string): Promise<RepositoryState & { switchedAtMs?: number }> {
    const moves = await this.currentCache().moves();
    const atMs = Date.parse(date);
    const before = moves.filter((move) => move.atMs <= atMs);
    if (before.length === 0) return {};
    const left = moves.findLast((move) => move.atMs > atMs && move.from !== undefined)?.from;
    const branch = left ?? (await this.now()).branch;
    return {
      branch: branch !== undefined && isCommit(branch) ? undefined : branch,
      commit: before[0]?.commit,
      switchedAtMs: before.find((move) => move.from !== undefined)?.atMs,
    };
  }

  /** Which of `files` a commit has changed or deleted since some time. */
  async changedSince(since: Date, files: readonly string[]): Promise<Set<string>> {
    const cache = this.currentCache();
    // Asking about a few files is quicker than listing every change, until it is done often.
    if (++cache.askedForChanges > MAX_SINGLE_QUESTIONS) {
      if ((await cache.refs()).head.commit === undefined) return new Set();
      const { completeAfterMs, lastChangedAtMs } = await cache.changes();
      const sinceMs = since.getTime();
      if (sinceMs > completeAfterMs)
        return new Set(files.filter((file) => (lastChangedAtMs.get(file) ?? 0) >= sinceMs));
    }
    const options = ['--format=', ...CHANGED_FILES, `--since=${since.toISOString()}`];
    return new Set((await this.git(['log', ...options, '--', ...files]))?.split(/[\0\n]/));
  }

  async isOnTrunk(): Promise<boolean> {
    const { head, trunks } = await this.currentCache().refs();
    return trunks.includes(head.branch ?? '');
  }

  /**
   * The branch's state if its work is in neither this worktree nor a trunk, else undefined. `commit` is any commit on
   * it.
   */
  async unmerged(branch: string, commit?: string): Promise<Unmerged> {
    if (
      TRUNKS.includes(branch) ||
      readIfPresent(join(this.checkout.gitDir, 'HEAD'))?.toString().trim() === `ref: refs/heads/${branch}`
    )
      return undefined;
    const { unmerged } = this.currentCache();
    const key = `${branch} ${commit ?? ''}`;
    // Run these one at a time, or a long list of notes would start a git process for each.
    const answer = unmerged.get(key) ?? this.queue.then(() => this.computeUnmerged(branch, commit));
    unmerged.set(key, answer);
    this.queue = answer.catch(() => undefined);
    this.lastAnswers.set(branch, await answer);
    return answer;
  }

  /** A fallback for when git is too slow: the last answer, or else `open`, so that the note carries a warning. */
  lastKnown(branch: string): Unmerged {
    return this.lastAnswers.has(branch) ? this.lastAnswers.get(branch) : 'open';
  }

  private async computeUnmerged(branch: string, commit?: string): Promise<Unmerged> {
    const { head, trunks, tips, local } = await this.currentCache().refs();
    if (branch === head.branch || trunks.includes(branch)) return undefined;
    const living = tips.get(branch)?.[0];
    const tip =
      living ?? (await this.lastTipOf(branch)) ?? (commit !== undefined && isCommit(commit) ? commit : undefined);
    // Nearly every branch that is gone without a trace was merged first.
    if (tip === undefined) return undefined;
    const state = living ? 'open' : 'deleted';
    if (local.has(branch) && (await this.hasNoCommitYet(branch))) return state;
    for (const base of new Set([head.commit, ...trunks.flatMap((trunk) => tips.get(trunk) ?? [])])) {
      if (base !== undefined && ((await this.cachedMergedShare(tip, base)) ?? 1) >= MERGED_SHARE[state])
        return undefined;
    }
    return state;
  }

  private async cachedMergedShare(tip: string, base: string): Promise<number | undefined> {
    const key = `${tip} ${base}`;
    if (!this.mergedShares.has(key)) this.mergedShares.set(key, await mergedShare(this.git, tip, base));
    return this.mergedShares.get(key);
  }

  /** A branch with no commit of its own is an ancestor of the trunk, but must not count as merged. */
  private async hasNoCommitYet(branch: string): Promise<boolean> {
    const entries = (await this.git(['log', '-g', '-n2', '--format=%gs', `refs/heads/${branch}`, '--'])) ?? '';
    return /^branch: Created from [^\n]+$/.test(entries.trim()) && !entries.trim().endsWith(`/${branch}`);
  }

  private async lastTipOf(branch: string): Promise<string | undefined> {
    const moves = await this.currentCache().moves();
    const left = moves.findIndex(({ from }) => from === branch);
    return left === -1 ? undefined : moves[left + 1]?.commit;
  }

  private currentCache(): RefsCache {
    const stamp = refsStamp(this.checkout);
    if (stamp !== this.cache?.stamp || performance.now() - this.cache.atMs > CACHE_MS) {
      const [refs, moves] = [lazy(() => readRefs(this.git)), lazy(() => readReflog(this.git))];
      const changes = lazy(() => readRecentChanges(this.git));
      this.cache = { stamp, atMs: performance.now(), refs, moves, changes, askedForChanges: 0, unmerged: new Map() };
    }
    return this.cache;
  }
}

const isCommit = (text: string) => /^[\da-f]{40,64}$/.test(text);

function lazy<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => (made ??= make());
}

const byCheckout = new BoundedMap<Branches>(CHECKOUTS_KEPT);

export function branchesOf(checkout: Checkout): Branches {
  const key = `${checkout.root}\0${checkout.gitDir}\0${checkout.commonDir}`;
  const branches = byCheckout.get(key) ?? new Branches(checkout);
  byCheckout.set(key, branches);
  return branches;
}
