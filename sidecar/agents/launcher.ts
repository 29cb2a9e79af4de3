import { execFile } from 'node:child_process';
import { chmodSync, existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { BUILD, isNewer } from '../protocol/build';
import { makePrivateFolder, readIfPresent, writeDurably } from '../system/files';
import { readJson } from '../system/json';
import { batchScript, launcherCall, launcherPath, shellScript, type Program } from './launcher-scripts';

const TRIAL_TIMEOUT_MS = 20_000;
const OWNER_ONLY_PROGRAM = 0o700;

const Aim = z.object({ node: z.string(), folder: z.string(), version: z.string(), builtAt: z.number() });

/** The script that agents' settings name. Its path never changes, while the program behind it moves with each update. */
export class Launcher {
  private readonly path: string;
  private readonly aimFile: string;

  constructor(
    private readonly home: string,
    private readonly own: Program,
  ) {
    this.path = launcherPath(home, process.platform);
    this.aimFile = join(dirname(this.path), 'program.json');
  }

  /** What the script runs. */
  aim(): z.infer<typeof Aim> | undefined {
    return readJson(this.aimFile, Aim);
  }

  /** Points the script at this program, unless it runs a newer one that is still there. */
  mend(): void {
    const known = this.aim();
    const keep = known && isNewer(known, BUILD) && existsSync(known.node) && existsSync(join(known.folder, 'cli.js'));
    if (keep && existsSync(this.path)) return;
    const script = process.platform === 'win32' ? batchScript(this.own, process.env) : shellScript(this.home, this.own);
    makePrivateFolder(dirname(this.path));
    replace(this.path, script);
    chmodSync(this.path, OWNER_ONLY_PROGRAM);
    replace(this.aimFile, JSON.stringify({ ...this.own, ...BUILD }));
  }

  /** Runs the script as an agent would. Gives what is wrong with it, if anything. */
  fault(): Promise<string | undefined> {
    const { command, args } = launcherCall(this.home, '--version', process.platform);
    return new Promise((resolve) => {
      execFile(command, args, { timeout: TRIAL_TIMEOUT_MS, windowsHide: true }, (error) => {
        const fix = 'Connect the agent again to rewrite it, and see that its disk lets programs run.';
        resolve(error ? `The launcher ${this.path} does not run (${error.code ?? 'timed out'}). ${fix}` : undefined);
      });
    });
  }
}

function replace(path: string, content: string): void {
  if (readIfPresent(path)?.toString() !== content) writeDurably(path, content);
}
