/** Format 1 of the machine store. It is released, so this text never changes; a test holds its checksum. */
export const MACHINE_1 = `
  -- project is '' for a setting that holds everywhere. value is JSON.
  CREATE TABLE settings (project TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (project, name));

  CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    switch TEXT,       -- 'on', 'off', or NULL when it was never set
    on_since INTEGER
  );

  -- A place is where a project lives on this machine: a git common directory, or a folder.
  CREATE TABLE places (
    path TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    kind TEXT NOT NULL,          -- 'git', 'folder', 'worktree' or 'assigned'
    folder TEXT NOT NULL,
    stamp TEXT NOT NULL,         -- changes when the repository is replaced or its configuration is edited
    remote TEXT,
    roots TEXT NOT NULL,         -- root commits, separated by spaces
    approved INTEGER NOT NULL,   -- whether memory was turned on from here
    since INTEGER NOT NULL       -- when it took the path over from another project, or 0
  );

  CREATE TABLE private_conversations (key TEXT PRIMARY KEY);

  CREATE TABLE history_folders (agent TEXT NOT NULL, path TEXT NOT NULL, PRIMARY KEY (agent, path));

  -- Which folder each transcript records, so that other projects' files are opened only once.
  CREATE TABLE origins (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, cwd TEXT, cwd_hash TEXT, remote TEXT);

  -- definition is JSON, and holds no key.
  CREATE TABLE models (name TEXT PRIMARY KEY, definition TEXT NOT NULL);

  -- One row for each attempt at a call. Until it ends, the row holds what was reserved for it.
  CREATE TABLE spend (
    id TEXT PRIMARY KEY,
    at INTEGER NOT NULL,
    day TEXT NOT NULL,
    project TEXT NOT NULL,
    model TEXT NOT NULL,
    purpose TEXT NOT NULL,
    run TEXT,
    outcome TEXT NOT NULL,       -- 'reserved', 'answered', 'failed' or 'abandoned'
    input INTEGER NOT NULL,
    cached INTEGER NOT NULL,
    output INTEGER NOT NULL,
    thinking INTEGER NOT NULL,
    usd REAL,
    estimated INTEGER NOT NULL
  );
  CREATE INDEX spend_by_day ON spend (day);
  CREATE INDEX spend_by_run ON spend (run);

  -- record is JSON.
  CREATE TABLE runs (id TEXT PRIMARY KEY, project TEXT NOT NULL, record TEXT NOT NULL);

  -- What keeps a gateway's URL the same from one start to the next. A token opens one project and one upstream.
  CREATE TABLE gateways (
    project TEXT NOT NULL,
    upstream TEXT NOT NULL,
    token TEXT NOT NULL,
    port INTEGER NOT NULL,
    PRIMARY KEY (project, upstream)
  );

  -- How each store stood after its last sync, so that a store with nothing to do is not opened.
  CREATE TABLE synced (
    store TEXT PRIMARY KEY,
    stream TEXT,
    seen TEXT NOT NULL,
    changed INTEGER NOT NULL,
    at INTEGER NOT NULL
  );

  -- When backup was turned on. project is '' for everywhere.
  CREATE TABLE backup_starts (project TEXT PRIMARY KEY, at INTEGER NOT NULL);
`;
