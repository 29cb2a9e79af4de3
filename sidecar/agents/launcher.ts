import { execFile } from 'node:child_process';
import { chmodSync, existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { BUILD, isNewer } from '../protocol/build';
import { makePrivateFolder, readIfPresent, writeDurably } from '../system/files';
import { readJson } from '../system/json';
import { batchScript, launcherCall, launcherPath, shellScript, type Program } from './launcher-scripts';

const CHECK_TIMEOUT_MS = 20_000;
const OWNER_ONLY_PROGRAM = 0o700;

const LauncherTarget = z.object({ node: z.string(), folder: z.string(), version: z.string(), builtAt: z.number() });

/** The script that agents' settings call. Its path is fixed, while the program that it runs moves with each update. */
export class Launcher {
  private readonly path: string;
  private readonly targetFile: string;

  constructor(
    private readonly home: string,
    private readonly program: Program,
  ) {
    this.path = launcherPath(home, process.platform);
    this.targetFile = join(dirname(this.path), 'program.json');
  }

  /** The program that the script runs. */
  target(): z.infer<typeof LauncherTarget> | undefined {
    return readJson(this.targetFile, LauncherTarget);
  }

  /** Points the script at this program, unless it runs a newer one that is still there. */
  update(): void {
    const known = this.target();
    const keep = known && isNewer(known, BUILD) && existsSync(known.node) && existsSync(join(known.folder, 'cli.js'));
    if (keep && existsSync(this.path)) return;
    const script =
      process.platform === 'win32' ? batchScript(this.program, process.env) : shellScript(this.home, this.program);
    makePrivateFolder(dirname(this.path));
    writeIfChanged(this.path, script);
    chmodSync(this.path, OWNER_ONLY_PROGRAM);
    writeIfChanged(this.targetFile, JSON.stringify({ ...this.program, ...BUILD }));
  }

  /** Runs the script as an agent would. Returns an error message if that fails. */
  check(): Promise<string | undefined> {
    const { command, args } = launcherCall(this.home, '--version', process.platform);
    // The script passes over a hook in silence if this file is missing.
    const { folder } = this.target() ?? this.program;
    if (existsSync(join(folder, 'cli.js')) && !existsSync(join(folder, 'hook.js')))
      return Promise.resolve(`${join(folder, 'hook.js')} is missing, so hooks do nothing. Install Waymark again.`);
    return new Promise((resolve) => {
      execFile(command, args, { timeout: CHECK_TIMEOUT_MS, windowsHide: true }, (error) => {
        const fix = 'Connect the agent again to rewrite it, and see that its disk lets programs run.';
        resolve(error ? `The launcher ${this.path} does not run (${error.code ?? 'timed out'}). ${fix}` : undefined);
      });
    });
  }
}

function writeIfChanged(path: string, content: string): void {
  if (readIfPresent(path)?.toString() !== content) writeDurably(path, content);
}
