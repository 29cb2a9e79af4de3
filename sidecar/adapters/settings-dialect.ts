import type { AgentFiles } from '../protocol/agents';
import type { Fix } from '../protocol/fixes';

/** A program and its arguments, to be started without a shell. */
export interface ProgramCall {
  command: string;
  args: string[];
}

/** Hooks that are listed by event, under `hooks` in a JSON file. */
export interface HookList {
  /** Whether each hook is wrapped in a group, `{ matcher, hooks: [hook] }`. */
  grouped: boolean;
  /** What a command hook has besides its type, command and timeout. */
  fields?: object;
  /** For an agent that uses Git Bash on Windows: the fields that have it run a hook in PowerShell instead. */
  powerShellFields?: object;
  /** What the file must have beside `hooks`, such as its version. */
  header?: Readonly<Record<string, unknown>>;
}

/** A file of Waymark's own that the agent loads in place of hooks. */
export interface HookPlugin {
  /** Its JavaScript. It runs `hook` for each of the dialect's events, and names each of them in quotes. */
  source(hook: ProgramCall): string;
}

/** An agent's settings as they stand. */
export interface SettingsView {
  files: AgentFiles;
  /** The value at a path in the file of hooks. */
  inHooks: (...path: (string | number)[]) => unknown;
  /** The value at a path in the file of MCP servers. */
  inMcp: (...path: string[]) => unknown;
  /** Where Waymark's hooks are in their file. */
  ours: readonly { event: string; path: readonly (string | number)[] }[];
  /** Whether one of them has run since their file was last changed. */
  firedSinceChange: boolean;
}

/** Something in the settings that keeps hooks from running. */
export interface Obstacle {
  /** Names the cause and what to do about it. */
  message: string;
  /** The events that it stops. The default is all of them. */
  events?: readonly string[];
  /** True if it stops the MCP server too. */
  stopsTools?: boolean;
  fix?: Fix;
}

/** Runs the agent's program and gives what it printed. `files` are put in a scratch folder, which `variablesFor` is told. */
export type ProgramRunner = (
  args: string[],
  scratch?: { files?: Record<string, string>; variablesFor?: (folder: string) => Record<string, string> },
) => Promise<string>;

/** How Waymark is written into one agent's settings. */
export interface SettingsDialect {
  hooks: HookList | HookPlugin;
  server: {
    /** The table that holds MCP servers by name. */
    table: string;
    toml?: true;
    /** The server's entry, if it is more than the call. */
    entry?(call: ProgramCall): object;
  };
  /** The same for `editorMcp`, which is JSON. */
  editorServer?: { table: string; entry(call: ProgramCall): object };
  /** The file whose folder shows that the agent is on this machine. The default is `hooks`. */
  foundBy?: 'hooks' | 'mcp';
  /** Older copies of its program are given no `mcp_tool` hook, and are not asked about the settings. */
  testedVersion?: string;
  /** Set if it reads its file of hooks as strict JSON, but for what is allowed here. */
  strictJson?: { comments?: true; byteOrderMark?: true };
  obstacles?(settings: SettingsView): Obstacle[];
  /** Those in a project's own settings. */
  projectObstacles?(folder: string): Promise<Obstacle[]>;
  /** Those that the program itself reports, for settings with more rules than `obstacles` can know. */
  askProgram?: (settings: SettingsView, program: ProgramRunner) => Promise<Obstacle[]>;
}
