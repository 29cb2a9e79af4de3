/** The part of format 1 that says which checkpoints a project has. Their files are in a git repository beside it. */
export const CHECKPOINT_TABLES = `
  CREATE TABLE checkpoints (
    id TEXT PRIMARY KEY,
    at TEXT NOT NULL,
    root TEXT NOT NULL,
    conversation TEXT,         -- NULL for one that a restore took
    message TEXT,              -- the prompt's id, if it was known
    words TEXT,                -- else a hash of the prompt
    tree TEXT,                 -- git objects, or NULL when it was not finished in time
    manifest TEXT,
    paths TEXT                 -- JSON: the files that the restore changed
  );
  CREATE TRIGGER checkpoints_go_with_conversations AFTER DELETE ON conversations
  BEGIN DELETE FROM checkpoints WHERE conversation = OLD.key; END;
`;
