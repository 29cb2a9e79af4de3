import { linkSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, win32 } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { claudeSession } from '../support/conversations';
import { PREFIX, spawnOnWindows } from './wine';
import { DIST, hostPath, NODE } from './wine-prefix';

export const onHost = (path) => hostPath(PREFIX, path);

/** Puts Windows' Node at another path, where it passes for another program. */
export function linkNode(path) {
  mkdirSync(dirname(onHost(path)), { recursive: true });
  linkSync(onHost(NODE), onHost(path));
  return path;
}

/** A person on Windows, with a profile, a project and a cleared environment. Each test names another. */
export function windowsUser(name, { dist = DIST, node = NODE } = {}) {
  const user = `C:\\users\\${name}`;
  const home = `${user}\\.waymark`;
  const project = `${user}\\Source\\Café & Shop (100%)`;
  const env = {
    SystemRoot: 'C:\\windows',
    ComSpec: 'C:\\windows\\system32\\cmd.exe',
    // Windows spells it so.
    Path: `C:\\windows\\system32;${win32.dirname(NODE)}`,
    PATHEXT: '.COM;.EXE;.BAT;.CMD',
    ProgramData: 'C:\\ProgramData',
    HOME: user,
    USERPROFILE: user,
    APPDATA: `${user}\\AppData\\Roaming`,
    LOCALAPPDATA: `${user}\\AppData\\Local`,
    TEMP: `${user}\\AppData\\Local\\Temp`,
    WAYMARK_HOME: home,
    CLAUDE_CONFIG_DIR: `${user}\\.claude`,
    CODEX_HOME: `${user}\\.codex`,
    WAYMARK_HOOK_TIMEOUT_MS: '60000',
  };
  for (const folder of [project, env.TEMP]) mkdirSync(onHost(folder), { recursive: true });

  const start = (program, args, { env: more = {}, ...options } = {}) =>
    spawnOnWindows(program, args, { cwd: project, env: { ...env, ...more }, ...options });

  async function exec(program, args, { input = '', ...options } = {}) {
    const child = start(program, args, options);
    child.stdin.end(input);
    const [code, stdout, stderr] = await Promise.all([child.ended, text(child.stdout), text(child.stderr)]);
    return { code, stdout, stderr };
  }

  const run = (args, options = {}) => exec(node, [`${dist}\\cli.js`, ...args], options);

  async function data(args, options = {}) {
    const { code, stdout, stderr } = await run([...args, '--json'], options);
    if (code !== 0) throw new Error(`waymark ${args.join(' ')} exited ${code}: ${stdout}${stderr}`);
    return JSON.parse(stdout).data;
  }

  /** Runs a script on Windows' Node, and gives what it printed. */
  async function script(source, ...args) {
    const { stdout, ...end } = await exec(NODE, ['-e', source, ...args]);
    expect(end).toEqual({ code: 0, stderr: '' });
    return stdout.trim();
  }

  const read = (path) => readFileSync(onHost(win32.resolve(user, path)), 'utf8');
  const address = () => read('.waymark\\run\\address').split('\n');
  onTestFinished(() => run(['stop']));

  return {
    user,
    home,
    project,
    env,
    start,
    exec,
    run,
    data,
    script,
    read,
    /** The sidecar's process id and its pipe. */
    address,
    killSidecar: () => script('process.kill(Number(process.argv[1]))', address()[0]),
    notes: async (options = {}) => (await data(['list'], options)).notes,

    /** Writes a file, by a path within the profile, and gives its full path on Windows. */
    write(path, content) {
      const full = win32.resolve(user, path);
      mkdirSync(dirname(onHost(full)), { recursive: true });
      writeFileSync(onHost(full), content);
      return full;
    },

    /** A Claude Code conversation. `transcript` is its path on Windows. */
    claudeSession(options = {}) {
      const session = claudeSession({ project, env: { CLAUDE_CONFIG_DIR: onHost(env.CLAUDE_CONFIG_DIR) } }, options);
      return Object.assign(session, { transcript: session.path.replace(onHost('C:'), 'C:').replaceAll('/', '\\') });
    },
  };
}
