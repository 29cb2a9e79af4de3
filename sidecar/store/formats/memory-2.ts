/** Takes a memory store from format 1 to format 2. */
export const MEMORY_2 = `
  -- JSON: the fix that goes with the message, if it has one.
  ALTER TABLE notices ADD COLUMN fix TEXT;
  -- The distiller and the limits that the walk failed under. The notice counts only while they are the same.
  ALTER TABLE notices ADD COLUMN setup TEXT;

  -- One row, in a store that the built-in extractor of format 1 filed into. Its notes are checked again, once.
  CREATE TABLE recheck (
    id INTEGER PRIMARY KEY,
    done INTEGER NOT NULL DEFAULT 0,
    told INTEGER NOT NULL DEFAULT 0,   -- whether a hook has reported what was archived
    shown_at TEXT                      -- when the status first did
  );
  INSERT INTO recheck (id) SELECT 1 WHERE EXISTS (SELECT 1 FROM walks WHERE distiller = 'builtin');

  -- It has a row until what an earlier release stored has been scrubbed again.
  CREATE TABLE scrub_due (format INTEGER PRIMARY KEY);
  INSERT INTO scrub_due SELECT 1 WHERE EXISTS (SELECT 1 FROM notes) OR EXISTS (SELECT 1 FROM conversations);

  -- Each pin and unpin of a note, for undo. version was the note's current one when the change was last made or undone.
  CREATE TABLE pin_changes (
    note TEXT NOT NULL,
    number INTEGER NOT NULL,
    pinned INTEGER NOT NULL,
    undone INTEGER NOT NULL,
    version TEXT NOT NULL,
    PRIMARY KEY (note, number)
  ) WITHOUT ROWID;
  INSERT INTO pin_changes SELECT id, 0, 1, 0, version FROM notes WHERE pinned AND version IS NOT NULL;
  CREATE TRIGGER pin_changes_go_with_notes AFTER DELETE ON notes BEGIN DELETE FROM pin_changes WHERE note = OLD.id; END;

  -- JSON: when the note applies, if its author said.
  ALTER TABLE versions ADD COLUMN applies TEXT;
  CREATE INDEX general_versions ON versions (date) WHERE applies ->> 'when' = 'always';
  CREATE INDEX scoped_versions ON versions (date) WHERE applies ->> 'when' != 'always';

  -- The versions of standing rules that the person kept in review.
  CREATE TABLE kept_versions (version TEXT PRIMARY KEY) WITHOUT ROWID;

  -- Each message in which the person stated a rule. It names a version, since a merge can change a note's id.
  CREATE TABLE sayings (
    version TEXT NOT NULL,
    message TEXT NOT NULL,
    walk TEXT NOT NULL,
    conversation TEXT NOT NULL,
    delivery TEXT,             -- for a repeat, whether the model had the rule by then
    PRIMARY KEY (message, version, walk)
  ) WITHOUT ROWID;
  CREATE TRIGGER sayings_go_with_conversations AFTER DELETE ON conversations
  BEGIN DELETE FROM sayings WHERE conversation = OLD.key; END;

  -- Identifies the folder that was at root, wherever it is moved.
  ALTER TABLE checkpoints ADD COLUMN stamp TEXT;

  -- The last write that the store saw on the sync server. If it vanishes, the server was restored from an older copy.
  ALTER TABLE stream ADD COLUMN anchor TEXT;

  -- With these, counting the notes and checking the clock read no note's text.
  CREATE INDEX versions_by_date ON versions (date);
  CREATE INDEX uncounted_versions ON versions (note) WHERE state != 'active' OR kind = 'episode';
  CREATE INDEX withdrawn_notes ON notes (id) WHERE version IS NULL;

  CREATE INDEX episode_versions ON versions (date, note) WHERE kind = 'episode';

  -- The conversations that were filed without episodes, and have yet to gain them.
  CREATE TABLE episodes_owed (key TEXT PRIMARY KEY);
  INSERT INTO episodes_owed SELECT DISTINCT conversation FROM messages WHERE key IN (SELECT message FROM ledger);

  -- The conversations that the readers of format 1 stored, until each has been read again.
  CREATE TABLE rereads (key TEXT PRIMARY KEY, state TEXT NOT NULL);
  INSERT INTO rereads SELECT key, 'due' FROM conversations WHERE source IN ('claude-code', 'codex', 'copilot', 'gemini');
  UPDATE transcripts SET stamp = '' WHERE conversation IS NULL OR conversation IN (SELECT key FROM rereads);

  -- The conversations whose titles format 1 may have cut in mid-word, until each has been cut again.
  CREATE TABLE titles_due (key TEXT PRIMARY KEY);
  INSERT INTO titles_due SELECT key FROM conversations WHERE length(title) >= 29;

  -- The messages that were then found in turns already filed. words is whether a model would be shown one.
  CREATE TABLE missed (key TEXT PRIMARY KEY, words INTEGER NOT NULL, at TEXT NOT NULL) WITHOUT ROWID;

  -- One row at most: the offer to distil them with a model, and whether a hook and the status have shown it.
  CREATE TABLE missed_offer (
    id INTEGER PRIMARY KEY,
    message TEXT NOT NULL,
    told INTEGER NOT NULL DEFAULT 0,
    shown_at TEXT
  );

  -- Format 1 passed over the synced records that it could not read, such as episodes, so they are fetched again.
  UPDATE stream SET cursor = 0, unreadable = 0 WHERE unreadable > 0;

  -- Each time that was found ahead of the clock, what it became, and when.
  CREATE TABLE redated (was TEXT PRIMARY KEY, became TEXT NOT NULL, at TEXT NOT NULL) WITHOUT ROWID;
`;
