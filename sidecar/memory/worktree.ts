import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { hashFile, pathWithin, staleFiles } from '../notes/file-hashes';
import { versionsOf } from '../notes/note-storage';
import { currentVersion } from '../notes/version-order';
import { branchesOf, type Branches } from '../projects/branches';
import { findCheckout, type Checkout } from '../projects/git-checkout';
import { canonical } from '../projects/places';
import type { RepositoryState, Note } from '../protocol/notes';
import type { Store } from '../store/store';
import { timeSlicer } from '../system/time-slices';

const LABELLED_AT_ONCE = 100;

const MANIFESTS = [
  'package.json',
  'pyproject.toml',
  'Cargo.toml',
  'go.mod',
  'pom.xml',
  'build.gradle',
  'build.gradle.kts',
  'composer.json',
  'Gemfile',
];

/** The files and branch that a request is made from. It caches hashes and git's answers, so make one per request. */
export class Worktree {
  /** The base of notes' file paths: the top of the checkout, else the project's folder. */
  readonly root: string;
  readonly checkout?: Checkout;
  readonly branches?: Branches;
  /** When this settles, questions still waiting for git get its last known answer. Unset means no limit. */
  gitDeadline?: Promise<unknown>;
  /** True once a last known answer has been used. */
  usedLastKnown = false;
  private readonly merges = new Map<string, Promise<Note['unmerged']>>();
  private readonly hashes = new Map<string, string | undefined>();

  constructor(
    readonly folder: string,
    projectFolder = folder,
  ) {
    this.checkout = findCheckout(folder);
    this.branches = this.checkout && branchesOf(this.checkout);
    this.root = this.checkout?.root ?? (pathWithin(projectFolder, folder) === undefined ? folder : projectFolder);
  }

  /** A file's path relative to the root, or undefined if it is outside. `file` is absolute or relative to `from`. */
  pathOf(file: string, from = this.folder): string | undefined {
    const path = resolve(from, file);
    return (pathWithin(this.root, path) ?? pathWithin(this.root, canonical(path))) || undefined;
  }

  hashOf(file: string): string | undefined {
    if (!this.hashes.has(file)) this.hashes.set(file, hashFile(this.root, file));
    return this.hashes.get(file);
  }

  /** A folder and those above it, up to the root. */
  foldersUp(from = this.folder): string[] {
    return pathWithin(this.root, from) ? [from, ...this.foldersUp(dirname(from))] : [this.root];
  }

  /** In a monorepo, the package that holds the folder, or else the first open file. */
  packageFolder(openFiles: readonly string[]): string | undefined {
    const found = [this.folder, ...openFiles.slice(0, 1).map((file) => dirname(join(this.root, file)))]
      .flatMap((start) => this.foldersUp(start).slice(0, -1))
      .find((folder) => MANIFESTS.some((name) => existsSync(join(folder, name))));
    return found && pathWithin(this.root, found);
  }

  /** The note with `stale` and `unmerged` set as they apply in this worktree. */
  async label<N extends Note>(note: N): Promise<N> {
    const stale = staleFiles(note, (file) => this.hashOf(file));
    const unmerged = await this.unmerged(note);
    return { ...note, ...(stale.length > 0 && { stale }), ...(unmerged && { unmerged }) };
  }

  async labelAll<N extends Note>(notes: readonly N[]): Promise<N[]> {
    const labelled: N[] = [];
    const pause = timeSlicer();
    for (let at = 0; at < notes.length; at += LABELLED_AT_ONCE) {
      labelled.push(...(await Promise.all(notes.slice(at, at + LABELLED_AT_ONCE).map((note) => this.label(note)))));
      await pause();
    }
    return labelled;
  }

  /** Like `label`, but a version from an unmerged branch is replaced by the one that applies here, if there is one. */
  async versionHere<N extends Note>(store: Store, note: N): Promise<N> {
    if (!(await this.unmerged(note))) return this.label(note);
    const versions = versionsOf(store, note.id);
    const elsewhere = await Promise.all(versions.map((version) => this.unmerged(version)));
    // Unmerged versions get the lowest priority. They stay in the list because they link ancestors to descendants.
    const here = currentVersion(
      versions.map((version, at) => (elsewhere[at] ? { ...version, author: 'walker' as const, date: '' } : version)),
    );
    if (here?.state !== 'active' || here.date === '') return this.label(note);
    const { id, parent, restores, conflicts, branch, commit, hashes, ...content } = here;
    return this.label({ ...note, ...content, branch, commit, hashes, version: id });
  }

  unmerged({ branch, commit }: RepositoryState): Promise<Note['unmerged']> {
    const { branches } = this;
    if (!branches || branch === undefined) return Promise.resolve(undefined);
    const key = `${branch} ${commit ?? ''}`;
    const answer =
      this.merges.get(key) ??
      this.withinGitDeadline(branches.unmerged(branch, commit), () => branches.lastKnown(branch));
    this.merges.set(key, answer);
    return answer;
  }

  private async withinGitDeadline<T>(asking: Promise<T>, guess: () => T): Promise<T> {
    const { gitDeadline: patience } = this;
    if (!patience) return asking;
    const answered = await Promise.race([asking.then((answer) => ({ answer })), patience.then(() => undefined)]);
    if (answered) return answered.answer;
    this.usedLastKnown = true;
    return guess();
  }
}
