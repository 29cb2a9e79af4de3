export const HISTORY_TABLES = {
  memory: `
  -- A conversation that the person deleted. It is never imported again, and its backup is removed.
  CREATE TABLE deleted_conversations (key TEXT PRIMARY KEY, at TEXT NOT NULL);
  `,
  machine: '',
};
