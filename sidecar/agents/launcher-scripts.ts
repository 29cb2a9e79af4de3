import { posix, win32 } from 'node:path';
import { WaymarkError } from '../protocol/errors';

/**
 * Builds the launcher script and the commands that call it. The platform is an argument, so that each can be tested
 * anywhere.
 */

export interface Program {
  /** Node, or an editor that can run as Node. */
  node: string;
  /** The folder of built files. */
  folder: string;
}

/** An editor keeps each version of an extension in its own folder, and deletes the old one after an update. */
const EXTENSION_FOLDER = /^(.*[\\/]waymark\.waymark-)[^\\/]+([\\/][^\\/]+)$/;
const NOTICE = 'Written by Waymark, which keeps it pointing at the newest version. Changes are overwritten.';

export function launcherPath(home: string, platform: NodeJS.Platform): string {
  return platform === 'win32' ? win32.join(home, 'launcher', 'waymark.cmd') : posix.join(home, 'launcher', 'waymark');
}

/** Whether a command line or a path calls a launcher of ours, in any home. */
export function callsLauncher(command: string): boolean {
  return /[\\/]launcher[\\/]waymark(?:\.cmd)?['"]?(?: |$)/.test(command);
}

function shellWord(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/**
 * The POSIX launcher. If Waymark has been removed, a hook exits 0, so that the agent does not show an error on every
 * prompt.
 */
export function shellScript(home: string, { node, folder }: Program): string {
  const [, versions, built] = EXTENSION_FOLDER.exec(folder) ?? [];
  const fallback =
    versions && built
      ? [`[ -f "$folder/cli.js" ] || for other in ${shellWord(versions)}*${shellWord(built)}; do folder=$other; done`]
      : [];
  return [
    '#!/bin/sh',
    `# ${NOTICE}`,
    `node=${shellWord(node)}`,
    `folder=${shellWord(folder)}`,
    '[ -x "$node" ] || node=node',
    ...fallback,
    'unset NODE_OPTIONS',
    `export ELECTRON_RUN_AS_NODE=1 WAYMARK_HOME=${shellWord(home)}`,
    '[ "$1" = hook ] || exec "$node" "$folder/cli.js" "$@"',
    '[ -f "$folder/hook.js" ] && command -v "$node" >/dev/null && exec "$node" "$folder/hook.js" "$@"',
    // An agent's write would fail if nothing read it.
    '[ -t 0 ] || while read -r _; do :; done',
    'exit 0',
    '',
  ].join('\n');
}

/**
 * After each program, cmd.exe reads on from the same position in the file, which an update may have replaced while an
 * MCP server ran. So the lines that run programs come first, and their length must never change.
 */
const BATCH_OPENING = [
  '@echo off',
  'setlocal DisableDelayedExpansion',
  'goto find',
  ':command',
  '"%node%" "%folder%\\cli.js" %*',
  'exit /b %errorlevel%',
  ':hook',
  'if exist "%folder%\\hook.js" "%node%" "%folder%\\hook.js" %*',
  'exit /b 0',
  ':find',
  `rem ${NOTICE}`,
];

/**
 * The Windows launcher. cmd.exe reads a script in the console's code page, so the user's folders are written as
 * environment variables, and the code page is changed only if non-ASCII text remains. `chcp` reads from `nul`, or it
 * would consume the hook's input.
 */
export function batchScript({ node, folder }: Program, env: NodeJS.ProcessEnv): string {
  const batchPath = (path: string) => {
    const escaped = (text: string) => text.replaceAll('%', '%%');
    for (const variable of ['LOCALAPPDATA', 'APPDATA', 'USERPROFILE']) {
      const value = env[variable];
      if (value && path.toLowerCase().startsWith(`${value.toLowerCase()}\\`))
        return `%${variable}%${escaped(path.slice(value.length))}`;
    }
    return escaped(path);
  };
  const [, versions, built] = EXTENSION_FOLDER.exec(folder) ?? [];
  const fallback =
    versions && built
      ? [`if not exist "%folder%\\cli.js" for /d %%v in ("${batchPath(versions)}*") do set "folder=%%~v${built}"`]
      : [];
  const body = [
    `set "node=${batchPath(node)}"`,
    `set "folder=${batchPath(folder)}"`,
    'if not exist "%node%" set "node=node.exe"',
    ...fallback,
    'set "NODE_OPTIONS="',
    'set "ELECTRON_RUN_AS_NODE=1"',
    // The working folder is a user's project, and must not be searched for the program.
    'set "NoDefaultCurrentDirectoryInExePath=1"',
    'set "WAYMARK_HOME=%~dp0.."',
    'if "%~1"=="hook" goto hook',
    'goto command',
    '',
  ];
  const codePage = /[^ -~]/.test(body.join('')) ? ['chcp 65001 >nul <nul'] : [];
  return [...BATCH_OPENING, ...codePage, ...body].join('\r\n');
}

/**
 * On Windows an agent may run a hook in Git Bash, PowerShell or cmd.exe. Bash drops backslashes, and PowerShell takes a
 * line that opens with a quote for a string. All three accept forward slashes, with quotes around single folders.
 */
export function hookCommand(home: string, agent: string, platform: NodeJS.Platform): string {
  const path = launcherPath(home, platform);
  if (platform !== 'win32') return `${shellWord(path)} hook ${agent}`;
  if (/[$`%]/.test(path)) {
    throw new WaymarkError(
      'bad-input',
      `A hook's command cannot hold the $, % or \` in ${home}. Set WAYMARK_HOME to a folder without one.`,
    );
  }
  const parts = path.split('\\').map((part) => (/^[\w.:-]*$/.test(part) ? part : `"${part}"`));
  return `${parts.join('/')} hook ${agent}`;
}

/** Whether cmd.exe takes part of the path for its own syntax, unless the path is quoted. Git Bash does not see to that. */
export function confusesCmd(home: string, platform: NodeJS.Platform): boolean {
  return platform === 'win32' && /[&^()@,;=]/.test(home);
}

/** The launcher as a program and its arguments, for a caller that uses no shell. */
export function launcherCall(home: string, argument: string, platform: NodeJS.Platform) {
  const path = launcherPath(home, platform);
  if (platform !== 'win32') return { command: path, args: [argument] };
  // cmd.exe strips the quotes from a line that begins with one, so a word must come before the path.
  if (!confusesCmd(home, platform)) return { command: 'cmd', args: ['/d', '/c', 'call', path, argument] };
  // A caller quotes only an argument with a space, hence the detour. `call` would double each `^`.
  const quoted = path.replace(/launcher(?=\\waymark\.cmd$)/, 'by way of\\..\\launcher');
  return { command: 'cmd', args: ['/d', '/c', 'cd', '.', '&', quoted, argument] };
}
