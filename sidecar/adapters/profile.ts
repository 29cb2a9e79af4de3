/** Where things are for one user. It comes from a client's environment, which the sidecar does not share. */
export interface UserFolders {
  platform: string;
  home: string;
  /** Where desktop programs keep their settings on this platform. */
  applicationData: string;
  /** The absolute path that an environment variable holds, if it is set. */
  variable: (name: string) => string | undefined;
  join: (...parts: string[]) => string;
  exists: (path: string) => boolean;
  /** Whether a file can be read and holds this text. */
  holds: (path: string, text: string) => boolean;
}

/** The little that clients and webviews know of an agent. Every one of them loads it, so a profile imports no code. */
export interface AgentProfile {
  /** The name shown to users. */
  name: string;
  /** The variables that move its history. Hooks pass them on, since the agent may have been started with others. */
  folderVariables: readonly string[];
  /** True if the extension brings this agent its hooks and tools inside the editor. */
  servedByExtension?: true;
  /** The fields of its hooks' input that a hook's own process needs, if they are not the usual ones. */
  hookFields?: {
    /** Only this agent sends it. A hook of another agent that gets it does nothing, so that no event counts twice. */
    signature: string;
    conversation: string;
    folder: string;
  };
  /** The folders of its conversations. They need not exist. */
  history: (user: UserFolders) => string[];
  /** The files that hold its hooks and its MCP servers at user level. They may be one file. */
  settings: (user: UserFolders) => { hooks: string; mcp: string; editorMcp?: string };
}
