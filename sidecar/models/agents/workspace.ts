import { spawn, type ChildProcessByStdio } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type * as z from 'zod';
import { machineVariables } from '../../connect/launch';
import { parseJson } from '../../system/json';

const STDERR_CHARS = 2000;

export interface AgentProcess {
  stdin: Writable;
  stdout: Readable;
  /** Resolves once it has ended, with its exit code and the end of what it wrote to standard error. */
  ended: Promise<{ code: number | null; stderr: string }>;
}

export type ProgramResult = Awaited<AgentProcess['ended']> & { stdout: string };

/** Where an agent's program runs for one call: a private temporary folder, and an environment that holds no key. */
export class AgentWorkspace {
  private readonly root = mkdtempSync(join(tmpdir(), 'waymark-agent-'));
  private readonly running = new Map<{ connected: boolean; disconnect(): void }, Promise<unknown>>();
  /** The program's working folder, which is empty. */
  readonly cwd = this.folder('empty');

  private constructor(
    readonly program: string,
    readonly variables: Record<string, string>,
    private readonly signal: AbortSignal,
  ) {}

  /** Runs `work`, which must fail when its programs end. Afterwards no process and no file is left. */
  static async use<Result>(
    program: string,
    variables: Record<string, string>,
    signal: AbortSignal,
    work: (workspace: AgentWorkspace) => Promise<Result>,
  ): Promise<Result> {
    const workspace = new AgentWorkspace(program, variables, signal);
    const stop = () => workspace.running.forEach((_, child) => child.connected && child.disconnect());
    signal.addEventListener('abort', stop);
    try {
      return await work(workspace);
    } catch (error) {
      signal.throwIfAborted();
      throw error;
    } finally {
      signal.removeEventListener('abort', stop);
      stop();
      await Promise.all(workspace.running.values());
      // Windows holds a killed program's files for a while.
      await rm(workspace.root, { recursive: true, force: true, maxRetries: 10 });
    }
  }

  folder(name: string): string {
    mkdirSync(join(this.root, name), { recursive: true });
    return join(this.root, name);
  }

  file(name: string, content: string): string {
    writeFileSync(join(this.root, name), content);
    return join(this.root, name);
  }

  start(args: string[], variables: Record<string, string> = {}): AgentProcess {
    this.signal.throwIfAborted();
    const child = spawn(process.execPath, [join(__dirname, 'supervisor.js'), this.root, this.program, ...args], {
      cwd: this.cwd,
      // An administrator's hooks run whatever the flags say. If one is Waymark's, `WAYMARK=off` silences it.
      env: { ...machineVariables(), ...this.variables, ...variables, WAYMARK: 'off', ELECTRON_RUN_AS_NODE: '1' },
      stdio: ['pipe', 'pipe', 'pipe', 'ipc'],
      detached: true,
      windowsHide: true,
    }) as ChildProcessByStdio<Writable, Readable, Readable>;
    let stderr = '';
    child.stderr.setEncoding('utf8').on('data', (piece: string) => (stderr = (stderr + piece).slice(-STDERR_CHARS)));
    child.stdin.on('error', () => undefined);
    const exited = new Promise<number | null>((resolve) => child.on('exit', resolve).on('error', () => resolve(null)));
    const drained = new Promise((resolve) => child.stderr.on('close', resolve));
    this.running.set(child, exited);
    const ended = Promise.all([exited, drained]).then(([code]) => ({ code, stderr }));
    return { stdin: child.stdin, stdout: child.stdout, ended };
  }

  /** Runs the program to its end, with no input. */
  async run(args: string[]): Promise<ProgramResult> {
    const { stdin, stdout, ended } = this.start(args);
    stdin.end();
    const [output, end] = await Promise.all([text(stdout), ended]);
    return { ...end, stdout: output };
  }
}

/** The lines of a program's output that fit `schema`. It avoids readline, which also splits at Unicode's separators. */
export async function* jsonEvents<Event>(stdout: Readable, schema: z.ZodType<Event>): AsyncGenerator<Event> {
  let rest = '';
  for await (const piece of stdout.setEncoding('utf8') as AsyncIterable<string>) {
    const lines = (rest + piece).split('\n');
    rest = lines.pop() ?? '';
    for (const line of lines) {
      const event = parseJson(line, schema);
      if (event !== undefined) yield event;
    }
  }
}
