import type { AgentProfile } from '../profile';

/** OpenCode merges whichever of these exist. */
const CONFIG_FILES = ['opencode.jsonc', 'opencode.json', 'config.json'];

/** OpenCode uses the XDG folders on every platform. */
export const profile: AgentProfile = {
  name: 'OpenCode',
  folderVariables: ['XDG_DATA_HOME', 'OPENCODE_DB'],
  history: ({ variable, join, home, exists }) => {
    const folder = join(variable('XDG_DATA_HOME') ?? join(home, '.local', 'share'), 'opencode');
    const database = variable('OPENCODE_DB');
    return database && exists(database) ? [folder, database] : [folder];
  },
  settings: ({ variable, join, home, exists, holds }) => {
    const folder = join(variable('XDG_CONFIG_HOME') ?? join(home, '.config'), 'opencode');
    const configs = CONFIG_FILES.map((name) => join(folder, name)).filter(exists);
    // Another of the files may have been added since the server was written into one.
    const config = configs.find((path) => holds(path, '"waymark"')) ?? configs[0];
    return { hooks: join(folder, 'plugins', 'waymark.js'), mcp: config ?? join(folder, 'opencode.json') };
  },
};
