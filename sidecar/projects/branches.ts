import { execFile } from 'node:child_process';
import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import type { Basis, Note } from '../protocol/notes';
import { readIfPresent } from '../system/files';
import type { Checkout } from './git';
import { shareOfWorkIn, type Git } from './merges';

const GIT_TIMEOUT_MS = 15_000;
const GIT_OUTPUT_BYTES = 16 * 1024 * 1024;
/** Most changes to refs show in the stamp at once. This catches the rest. */
const ANSWERS_KEPT_MS = 30_000;
const CHECKOUTS_KEPT = 50;
const MERGES_KEPT = 2000;
const MOVES_READ = 5000;
/** Lines that everyone builds on. The remote's own default branch counts too. */
const TRUNKS = ['main', 'master', 'trunk', 'develop'];
/** A deleted branch may have gone on past the last commit that is known of it, so less of it need be found. */
const MERGED_SHARE = { open: 0.9, deleted: 0.5 };

type Unmerged = Note['unmerged'];

/** One entry of the reflog of HEAD. */
interface Move {
  commit: string;
  atMs: number;
  /** For a checkout, what was left. */
  from?: string;
}

/** Answers questions about one worktree's branches. Answers are kept until its refs change. With no git, none is known. */
export class Branches {
  private readonly gitDir: string;
  private answers = {
    stamp: '',
    atMs: 0,
    refs: lazy(() => this.readRefs()),
    moves: lazy(() => this.readMoves()),
    unmerged: new Map<string, Promise<Unmerged>>(),
  };
  private readonly shares = new Map<string, number | undefined>();
  private readonly known = new Map<string, Unmerged>();
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly checkout: Checkout) {
    const dotGit = join(checkout.root, '.git');
    const linked = statSync(dotGit).isFile()
      ? /^gitdir: (.+)/.exec(readIfPresent(dotGit)?.toString() ?? '')?.[1]
      : undefined;
    this.gitDir = resolve(checkout.root, linked ?? '.git');
  }

  /** Where the worktree is now. A detached HEAD has no branch, and a new repository no commit. */
  async now(): Promise<Basis> {
    const { head } = await this.fresh().refs();
    return head;
  }

  /** Where the worktree was at some time, as far as its reflog tells, and when it last changed branch before then. */
  async at(date: string): Promise<Basis & { switchedAtMs?: number }> {
    const moves = await this.fresh().moves();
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

  /** Those of some files that a commit has changed or deleted since some time. */
  async changedSince(since: Date, files: readonly string[]): Promise<Set<string>> {
    const options = [
      '--format=',
      '--name-only',
      '-z',
      '--no-renames',
      '--diff-filter=MD',
      `--since=${since.toISOString()}`,
    ];
    return new Set((await this.git(['log', ...options, '--', ...files]))?.split(/[\0\n]/));
  }

  async isOnTrunk(): Promise<boolean> {
    const { head, trunks } = await this.fresh().refs();
    return trunks.includes(head.branch ?? '');
  }

  /** Whether a branch's work is still in neither this worktree nor a trunk. `commit` is one that was on it. */
  async unmerged(branch: string, commit?: string): Promise<Unmerged> {
    if (
      TRUNKS.includes(branch) ||
      readIfPresent(join(this.gitDir, 'HEAD'))?.toString().trim() === `ref: refs/heads/${branch}`
    )
      return undefined;
    const { unmerged } = this.fresh();
    const key = `${branch} ${commit ?? ''}`;
    // One question at a time, or a long list of notes would start a git for each.
    const answer = unmerged.get(key) ?? this.queue.then(() => this.workOutUnmerged(branch, commit));
    unmerged.set(key, answer);
    this.queue = answer.catch(() => undefined);
    this.known.set(branch, await answer);
    return answer;
  }

  /** For when git is too slow: its last answer, and with none, the answer that warns. */
  lastKnown(branch: string): Unmerged {
    return this.known.has(branch) ? this.known.get(branch) : 'open';
  }

  private async workOutUnmerged(branch: string, commit?: string): Promise<Unmerged> {
    const { head, trunks, tips, local } = await this.fresh().refs();
    if (branch === head.branch || trunks.includes(branch)) return undefined;
    const living = tips.get(branch)?.[0];
    const tip =
      living ?? (await this.lastTipOf(branch)) ?? (commit !== undefined && isCommit(commit) ? commit : undefined);
    // Nearly every branch that is gone without a trace was merged first.
    if (tip === undefined) return undefined;
    const state = living ? 'open' : 'deleted';
    if (local.has(branch) && (await this.hasNoCommitYet(branch))) return state;
    for (const base of new Set([head.commit, ...trunks.flatMap((trunk) => tips.get(trunk) ?? [])])) {
      if (base !== undefined && ((await this.shareOfWork(tip, base)) ?? 1) >= MERGED_SHARE[state]) return undefined;
    }
    return state;
  }

  private async shareOfWork(tip: string, base: string): Promise<number | undefined> {
    const key = `${tip} ${base}`;
    if (this.shares.size >= MERGES_KEPT) this.shares.clear();
    if (!this.shares.has(key)) this.shares.set(key, await shareOfWorkIn(this.git, tip, base));
    return this.shares.get(key);
  }

  /** Such a branch is an ancestor of the trunk, yet none of its work is there. */
  private async hasNoCommitYet(branch: string): Promise<boolean> {
    const entries = (await this.git(['log', '-g', '-n2', '--format=%gs', `refs/heads/${branch}`, '--'])) ?? '';
    return /^branch: Created from [^\n]+$/.test(entries.trim()) && !entries.trim().endsWith(`/${branch}`);
  }

  private async lastTipOf(branch: string): Promise<string | undefined> {
    const moves = await this.fresh().moves();
    const left = moves.findIndex(({ from }) => from === branch);
    return left === -1 ? undefined : moves[left + 1]?.commit;
  }

  private fresh() {
    const { commonDir } = this.checkout;
    const own = ['HEAD', 'logs/HEAD'].map((name) => join(this.gitDir, name));
    const shared = ['packed-refs', 'refs/heads', 'refs/remotes/origin', 'reftable/tables.list'].map((name) =>
      join(commonDir, name),
    );
    const stamp = [...own, ...shared].map(stampOfFile).join();
    if (stamp !== this.answers.stamp || Date.now() - this.answers.atMs > ANSWERS_KEPT_MS) {
      this.answers = {
        stamp,
        atMs: Date.now(),
        refs: lazy(() => this.readRefs()),
        moves: lazy(() => this.readMoves()),
        unmerged: new Map(),
      };
    }
    return this.answers;
  }

  /** Each branch's tips, the local one first. */
  private async readRefs() {
    const listed = await this.git([
      'for-each-ref',
      '--format=%(HEAD)\t%(objectname)\t%(refname)\t%(symref)',
      'refs/heads',
      'refs/remotes',
    ]);
    const nameOf = (ref: string) => ref.replace(/^refs\/(?:heads|remotes\/[^/]+)\//, '');
    const refs = {
      head: {} as Basis,
      trunks: [...TRUNKS],
      tips: new Map<string, string[]>(),
      local: new Set<string>(),
    };
    for (const line of listed?.split('\n').filter(Boolean) ?? []) {
      const [mark, commit = '', ref = '', pointsTo] = line.split('\t');
      const branch = nameOf(ref);
      if (pointsTo) refs.trunks.push(nameOf(pointsTo));
      else refs.tips.set(branch, [...(refs.tips.get(branch) ?? []), commit]);
      if (ref.startsWith('refs/heads/')) refs.local.add(branch);
      if (mark === '*') refs.head = { branch, commit };
    }
    refs.head.commit ??= (await this.git(['rev-parse', '--verify', '--quiet', 'HEAD']))?.trim();
    return refs;
  }

  /** Latest first. */
  private async readMoves(): Promise<Move[]> {
    const log = await this.git(['log', '-g', `-n${MOVES_READ}`, '--date=unix', '--format=%H %gd %gs', 'HEAD', '--']);
    return [...(log ?? '').matchAll(/^(\w+) \S+@\{(\d+)\} (?:checkout: moving from (\S+) to )?/gm)].map(
      ([, commit = '', seconds, from]) => ({ commit, atMs: Number(seconds) * 1000, from }),
    );
  }

  private readonly git: Git = async (args) => {
    const options = {
      cwd: this.checkout.root,
      timeout: GIT_TIMEOUT_MS,
      maxBuffer: GIT_OUTPUT_BYTES,
      windowsHide: true,
    };
    // Nothing in the repository's settings may run a program, and a partial clone may not go to the network.
    const quiet = [
      '--no-optional-locks',
      '--literal-pathspecs',
      '-c',
      'core.fsmonitor=false',
      '-c',
      'log.showSignature=false',
      '-c',
      'protocol.allow=never',
    ];
    try {
      return (await promisify(execFile)('git', [`--git-dir=${this.gitDir}`, ...quiet, ...args], options)).stdout;
    } catch {
      return undefined;
    }
  };
}

const isCommit = (text: string) => /^[\da-f]{40,64}$/.test(text);

function stampOfFile(path: string): string {
  try {
    const { mtimeMs, size, ino } = statSync(path);
    return `${mtimeMs} ${size} ${ino}`;
  } catch {
    return '';
  }
}

function lazy<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => (made ??= make());
}

const byCheckout = new Map<string, Branches>();

export function branchesOf(checkout: Checkout): Branches {
  const key = `${checkout.root}\0${checkout.commonDir}`;
  const branches = byCheckout.get(key) ?? new Branches(checkout);
  if (byCheckout.size >= CHECKOUTS_KEPT) byCheckout.clear();
  byCheckout.set(key, branches);
  return branches;
}
