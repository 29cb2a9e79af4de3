import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { WaymarkError } from '../protocol/errors';
import { isFolder, makePrivateFolder, writeDurably } from '../system/files';
import { git, joinPaths, splitPaths, toGitPath, type GitPath } from './run-git';
import { scanWorkspace, type Manifest, type ForcedPaths, type Workspace } from './scan-workspace';

const REFS = 'refs/kept/';
/** Overrides every `.gitattributes`, so that files are stored and restored byte for byte. */
const ATTRIBUTES = '* -text -eol -filter -ident -working-tree-encoding\n';

/** A workspace at one moment, as the ids of two git objects. */
export interface WorkspaceSnapshot {
  tree: string;
  manifest: string;
}

export interface FileDifference {
  path: GitPath;
  /** Which of the two trees have the file. */
  before: boolean;
  after: boolean;
}

/** A private git repository that holds one workspace's checkpoints. Calls must not overlap. */
export class CheckpointRepository {
  constructor(
    readonly gitDir: string,
    readonly root: string,
  ) {}

  /** The snapshot lasts until the next `keepOnly`, unless it is passed to `keep`. */
  async snapshot(
    limits: Omit<Workspace, 'root' | 'gitDir'>,
    forced: ForcedPaths = { paths: [] },
  ): Promise<WorkspaceSnapshot> {
    await this.prepare();
    // A partial snapshot uses a separate index, because the main one makes the next full snapshot fast.
    const run = (args: string[], input?: string) => this.run(args, input, forced.alone ? 'restore-index' : 'index');
    const [{ files, ...manifest }, indexed] = await Promise.all([
      scanWorkspace({ ...limits, root: this.root, gitDir: this.gitDir }, forced),
      run(['ls-files', '-z']).then(splitPaths),
    ]);
    const present = new Set(files);
    const gone = indexed.filter((path) => !present.has(path));
    if (gone.length > 0) await run(['update-index', '--force-remove', '-z', '--stdin'], joinPaths(gone));
    await run(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], joinPaths(files));
    const [tree, blob] = await Promise.all([
      run(['write-tree']),
      run(['hash-object', '-w', '--stdin'], JSON.stringify(manifest)),
    ]);
    return { tree: tree.trim(), manifest: blob.trim() };
  }

  async keep({ tree, manifest }: WorkspaceSnapshot): Promise<void> {
    await this.run(['update-ref', '--stdin'], [tree, manifest].map((id) => `update ${REFS}${id} ${id}\n`).join(''));
  }

  /** Deletes every object that these snapshots do not need. */
  async keepOnly(snapshots: readonly WorkspaceSnapshot[]): Promise<void> {
    if (!existsSync(this.gitDir)) return;
    const kept = new Set(snapshots.flatMap(({ tree, manifest }) => [REFS + tree, REFS + manifest]));
    const refs = (await this.run(['for-each-ref', '--format=%(refname)', REFS])).split('\n');
    const stale = refs.filter((ref) => ref !== '' && !kept.has(ref));
    await this.run(['update-ref', '--stdin'], stale.map((ref) => `delete ${ref}\n`).join(''));
    await this.run(['prune', '--expire=now']);
  }

  async manifest({ manifest }: WorkspaceSnapshot): Promise<Manifest> {
    return JSON.parse(await this.run(['cat-file', 'blob', manifest])) as Manifest;
  }

  async files({ tree }: WorkspaceSnapshot): Promise<GitPath[]> {
    return splitPaths(await this.run(['ls-tree', '-r', '-z', '--name-only', tree]));
  }

  /** Undefined if the snapshot has no such file. */
  async content(snapshot: WorkspaceSnapshot, path: string): Promise<Buffer | undefined> {
    if (!(await this.files(snapshot)).includes(toGitPath(path))) return undefined;
    return Buffer.from(await this.run(['cat-file', 'blob', `${snapshot.tree}:${path}`]), 'latin1');
  }

  async compare(before: WorkspaceSnapshot, after: WorkspaceSnapshot): Promise<FileDifference[]> {
    const output = await this.run(['diff-tree', '-r', '-z', '--no-renames', '--name-status', before.tree, after.tree]);
    return [...output.matchAll(/(\w)\0([^\0]+)\0/g)].map(([, status, path = '']) => ({
      path,
      before: status !== 'A',
      after: status !== 'D',
    }));
  }

  /** The files of `after` whose content `before` has: byte for byte at any path, or edited and under another name. */
  async recordedElsewhere(before: WorkspaceSnapshot, after: WorkspaceSnapshot) {
    const blobsOf = async ({ tree }: WorkspaceSnapshot) => [
      ...(await this.run(['ls-tree', '-r', '-z', tree])).matchAll(/ (\w+)\t([^\0]+)\0/g),
    ];
    const [earlier, later, renames] = await Promise.all([
      blobsOf(before),
      blobsOf(after),
      this.run(['diff-tree', '-r', '-z', '-M', '--diff-filter=R', '--name-only', before.tree, after.tree]),
    ]);
    const blobs = new Set(earlier.map(([, blob]) => blob));
    return {
      exactly: new Set(later.flatMap(([, blob, path = '']) => (blobs.has(blob) ? path : []))),
      edited: new Set(splitPaths(renames)),
    };
  }

  /** Writes some of a snapshot's files into the workspace, over whatever is in their place. */
  async checkOut({ tree }: WorkspaceSnapshot, paths: readonly GitPath[]): Promise<void> {
    if (!isFolder(this.root)) throw new WaymarkError('file-error', `${this.root} is no longer there.`);
    await this.run(['read-tree', tree], '', 'restore-index');
    await this.run(['checkout-index', '--force', '-z', '--stdin'], joinPaths(paths), 'restore-index');
  }

  private async prepare(): Promise<void> {
    const attributes = join(this.gitDir, 'info', 'attributes');
    // Only one sidecar uses a home, so any lock file was left by a git that was killed.
    for (const lock of ['index.lock', 'restore-index.lock']) rmSync(join(this.gitDir, lock), { force: true });
    if (existsSync(attributes)) return;
    makePrivateFolder(join(this.gitDir, 'info'));
    await git(['init', '--quiet', '--bare', '--template=', '.'], { cwd: this.gitDir, env: this.isolatedConfigEnv() });
    writeDurably(attributes, ATTRIBUTES);
  }

  private run(args: string[], input?: string, index = 'index'): Promise<string> {
    // Reading and pruning work even when the workspace has gone.
    const root = isFolder(this.root) ? this.root : this.gitDir;
    const place = { GIT_DIR: this.gitDir, GIT_WORK_TREE: root, GIT_INDEX_FILE: join(this.gitDir, index) };
    const durable = ['-c', 'core.fsync=loose-object,reference,index', '-c', 'core.fsyncMethod=batch'];
    return git([...durable, ...args], { cwd: root, env: { ...this.isolatedConfigEnv(), ...place }, input });
  }

  private isolatedConfigEnv(): Record<string, string> {
    return { GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: join(this.gitDir, 'no-config') };
  }
}
