import { execFileSync, spawn } from 'node:child_process';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { stripVTControlCharacters } from 'node:util';
import { pathWithoutAgents } from './path';

export const CLI = resolve('dist/cli.js');

/**
 * A person's machine inside one folder: a home, the agents' folders and a project. Commands run the built product in a
 * cleared environment. It needs no test runner, so benchmarks use it too. `through` is a command to run them with.
 */
export function sandboxIn(root, { homeName = 'home', cli = CLI, through = [] } = {}) {
  const user = join(root, homeName);
  const home = join(user, '.waymark');
  const project = join(root, 'shop');
  const env = {
    PATH: pathWithoutAgents(root),
    HOME: user,
    USERPROFILE: user,
    WAYMARK_HOME: home,
    CLAUDE_CONFIG_DIR: join(user, '.claude'),
    CODEX_HOME: join(user, '.codex'),
    GIT_CONFIG_NOSYSTEM: '1',
  };
  for (const folder of [user, project]) mkdirSync(folder, { recursive: true });

  /** Starts a command. `done` settles with its exit code and output, and `stderr()` gives what has come so far. */
  function start(args, { cwd = project, input = '', env: more = {}, cli: entry = cli } = {}) {
    const [program, ...words] = [...through, process.execPath, entry, ...args];
    const child = spawn(program, words, { cwd, env: { ...env, ...more } });
    child.stdin.on('error', () => {}).end(input);
    let stderr = '';
    child.stderr.setEncoding('utf8').on('data', (chunk) => (stderr += chunk));
    const closed = new Promise((settle) => child.on('close', settle));
    const done = Promise.all([closed, text(child.stdout)]).then(([code, stdout]) => ({ code, stdout, stderr }));
    return { child, done, stderr: () => stderr };
  }

  const run = (args, options = {}) => start(args, options).done;

  /** Runs a command in a terminal, types each answer once its prompt shows, and gives all that was printed. */
  async function atTerminal(args, answers, { cwd = project } = {}) {
    const line = [process.execPath, cli, ...args].map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');
    const child = spawn('script', ['-qec', line, '/dev/null'], { cwd, env });
    const left = [...answers];
    let shown = '';
    for await (const chunk of child.stdout.setEncoding('utf8')) {
      shown += chunk;
      if (!left[0] || !shown.includes(left[0][0])) continue;
      const [, answer] = left.shift();
      child.stdin.write(`${typeof answer === 'function' ? await answer() : answer}\r`);
    }
    return stripVTControlCharacters(shown).replaceAll('\r', '');
  }

  /** Runs a command with --json and gives its `data`. Any failure throws. */
  async function data(args, options = {}) {
    const { code, stdout, stderr } = await run([...args, '--json'], options);
    if (code !== 0) throw new Error(`waymark ${args.join(' ')} exited ${code}: ${stdout}${stderr}`);
    return JSON.parse(stdout).data;
  }

  return {
    root,
    user,
    home,
    project,
    env,
    start,
    run,
    atTerminal,
    data,
    /** Runs a command that should fail, and gives its `error` with the exit code. */
    async error(args, options = {}) {
      const { code, stdout } = await run([...args, '--json'], options);
      return { exit: code, ...JSON.parse(stdout).error };
    },
    names: async (args = [], options = {}) => (await data(['list', ...args], options)).notes.map((note) => note.name),
    stop: () => run(['stop'], { cwd: root }),

    /** Writes a file, by a path within the sandbox, and gives its full path. */
    write(path, content) {
      const full = resolve(root, path);
      mkdirSync(dirname(full), { recursive: true });
      writeFileSync(full, content);
      return full;
    },
    append: (path, content) => appendFileSync(resolve(root, path), content),
    git: (cwd, ...args) =>
      execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
        cwd,
        env,
        stdio: 'pipe',
        encoding: 'utf8',
      }),
  };
}
