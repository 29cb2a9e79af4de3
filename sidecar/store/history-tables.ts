export const HISTORY_TABLES = {
  memory: `
  -- A conversation that the person deleted. It is never imported again, and its backup is removed.
  CREATE TABLE deleted_conversations (key TEXT PRIMARY KEY, at TEXT NOT NULL);

  -- The keys of its messages, by which a resume, a fork or a copied file is known to repeat it.
  CREATE TABLE deleted_messages (
    key TEXT NOT NULL,
    conversation TEXT NOT NULL,
    last INTEGER NOT NULL,
    PRIMARY KEY (key, conversation)
  ) WITHOUT ROWID;
  `,
  machine: '',
};
