import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { hashOf, pathWithin, staleFiles } from '../notes/files';
import { findCheckout, type Checkout } from '../projects/git';
import { canonical } from '../projects/places';
import type { Note } from '../protocol/notes';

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

/** The files and the branch where a question is asked. It remembers what it saw, so make one for each request. */
export class Worktree {
  /** What notes' paths start from: the top of the checkout, else the project's folder. */
  readonly root: string;
  readonly checkout?: Checkout;
  private readonly hashes = new Map<string, string | undefined>();

  constructor(
    readonly folder: string,
    projectFolder = folder,
  ) {
    this.checkout = findCheckout(folder);
    this.root = this.checkout?.root ?? (pathWithin(projectFolder, folder) === undefined ? folder : projectFolder);
  }

  /** Takes an absolute path, or one from the folder. Undefined for a file outside the worktree. */
  pathOf(file: string): string | undefined {
    const path = resolve(this.folder, file);
    return (pathWithin(this.root, path) ?? pathWithin(this.root, canonical(path))) || undefined;
  }

  hashOf(file: string): string | undefined {
    if (!this.hashes.has(file)) this.hashes.set(file, hashOf(this.root, file));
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

  /** The note with what is stale here marked on it. */
  label<N extends Note>(note: N): Promise<N> {
    const stale = staleFiles(note, (file) => this.hashOf(file));
    return Promise.resolve(stale.length > 0 ? { ...note, stale } : note);
  }
}
