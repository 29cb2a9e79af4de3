/** Format 1 of a memory store. It is released, so this text never changes; a test holds its checksum. */
export const MEMORY_1 = `
  -- version, suggestion and disputed follow from the note's versions. version is NULL when all are withdrawn.
  CREATE TABLE notes (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    handle TEXT NOT NULL,
    pinned INTEGER NOT NULL DEFAULT 0,
    version TEXT,
    suggestion TEXT,
    disputed INTEGER NOT NULL DEFAULT 0,
    repins INTEGER NOT NULL DEFAULT 0,     -- how often pinned has changed, which orders pins without a clock
    shared_by TEXT                         -- the teammate whose note it is
  );
  CREATE INDEX notes_by_handle ON notes (handle);
  CREATE INDEX disputed_notes ON notes (id) WHERE disputed;
  CREATE INDEX pinned_notes ON notes (id) WHERE pinned;

  CREATE TABLE versions (
    id TEXT PRIMARY KEY,
    note TEXT NOT NULL,
    parent TEXT,
    state TEXT NOT NULL,
    description TEXT NOT NULL,
    body TEXT NOT NULL,
    kind TEXT NOT NULL,
    author TEXT NOT NULL,
    date TEXT NOT NULL,
    cues TEXT NOT NULL,
    files TEXT NOT NULL,       -- JSON
    sources TEXT NOT NULL,     -- JSON
    reason TEXT,               -- why it was rejected or archived
    branch TEXT,
    commit_id TEXT,
    hashes TEXT,               -- JSON
    gc TEXT,                   -- the clean-up that archived it
    restores TEXT,             -- the version that an undo went back to
    conflicts INTEGER NOT NULL,
    walk TEXT,
    said TEXT,                 -- the key of the last message that the walker took it from
    withdrawn_by TEXT,         -- the run that redid its turns, or 'undo' when its own run or clean-up was undone
    withdrawals INTEGER NOT NULL DEFAULT 0 -- how often withdrawn_by has changed
  );
  CREATE INDEX versions_by_note ON versions (note);
  CREATE INDEX rejections ON versions (note) WHERE state = 'rejected';
  CREATE INDEX versions_by_message ON versions (said) WHERE said IS NOT NULL;
  CREATE INDEX rule_versions ON versions (date) WHERE kind IN ('preference', 'constraint');
  CREATE INDEX branch_retirements ON versions (date) WHERE state = 'retired' AND branch IS NOT NULL;

  -- What is left of a forgotten note: hashes, and the ids of the messages that it came from.
  CREATE TABLE tombstones (id TEXT PRIMARY KEY, name_hash TEXT NOT NULL, sketches TEXT NOT NULL, messages TEXT NOT NULL);

  CREATE TABLE conversations (
    key TEXT PRIMARY KEY,
    id TEXT NOT NULL,
    source TEXT NOT NULL,
    title TEXT NOT NULL,
    cwd TEXT,
    branch TEXT,
    path TEXT,
    first_at TEXT NOT NULL,
    last_at TEXT NOT NULL,
    replying INTEGER NOT NULL,
    compacted TEXT,                        -- the key of the last message before the latest compaction
    private INTEGER NOT NULL DEFAULT 0,
    live INTEGER NOT NULL DEFAULT 0,       -- whether an agent or a harness reported it, so that live walks may take it
    model TEXT,                            -- the model answering it, if Waymark can call that model
    waited TEXT                            -- the key of the last message that the distiller said "not yet" to
  );

  CREATE INDEX private_conversations ON conversations (key) WHERE private;

  -- A fork or a resume holds the same message keys as the conversation that it came from.
  CREATE TABLE messages (
    conversation TEXT NOT NULL,
    key TEXT NOT NULL,
    position INTEGER NOT NULL,
    at TEXT NOT NULL,
    digest TEXT NOT NULL,
    role TEXT NOT NULL,
    PRIMARY KEY (conversation, key)
  ) WITHOUT ROWID;
  CREATE INDEX messages_by_key ON messages (key);

  -- The size and time of each transcript file when it was last copied, and what could not be read in it.
  CREATE TABLE transcripts (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, conversation TEXT, warnings TEXT NOT NULL);

  CREATE TABLE walks (
    id TEXT PRIMARY KEY,
    conversation TEXT NOT NULL,
    message TEXT NOT NULL,     -- the id of the last message walked
    distiller TEXT NOT NULL,
    run TEXT,
    at TEXT NOT NULL,
    footprint TEXT,            -- JSON, with note ids
    bill TEXT NOT NULL         -- JSON
  );
  CREATE TABLE ledger (message TEXT NOT NULL, walk TEXT NOT NULL, PRIMARY KEY (message, walk)) WITHOUT ROWID;

  CREATE TABLE notices (
    conversation TEXT NOT NULL,
    code TEXT NOT NULL,
    message TEXT NOT NULL,
    at TEXT NOT NULL,
    standing INTEGER NOT NULL,
    PRIMARY KEY (conversation, code)
  );

  -- A vector counts only while its version is the note's current one and its model is the chosen embedder.
  CREATE TABLE vectors (
    note TEXT PRIMARY KEY,
    version TEXT NOT NULL,
    model TEXT NOT NULL,
    vector BLOB NOT NULL       -- one signed byte for each dimension
  );
  CREATE TRIGGER vectors_go_with_notes AFTER DELETE ON notes BEGIN DELETE FROM vectors WHERE note = OLD.id; END;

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

  -- A conversation that the person deleted. It is never imported again, and its backup is removed.
  CREATE TABLE deleted_conversations (key TEXT PRIMARY KEY, at TEXT NOT NULL);

  -- The keys of its messages, by which a resume, a fork or a copied file is known to repeat it.
  CREATE TABLE deleted_messages (
    key TEXT NOT NULL,
    conversation TEXT NOT NULL,
    last INTEGER NOT NULL,
    PRIMARY KEY (key, conversation)
  ) WITHOUT ROWID;

  CREATE INDEX tombstones_by_name ON tombstones (name_hash);
  CREATE INDEX ledger_by_walk ON ledger (walk);

  -- What was taken away, so that a merge does not bring it back.
  CREATE TABLE erased_versions (id TEXT PRIMARY KEY, name_hash TEXT NOT NULL);
  CREATE INDEX erased_versions_by_name ON erased_versions (name_hash);
  CREATE TABLE undone_walks (id TEXT PRIMARY KEY);
  CREATE TRIGGER walks_stay_undone AFTER DELETE ON walks BEGIN
    INSERT INTO undone_walks VALUES (OLD.id) ON CONFLICT DO NOTHING;
  END;

  -- The ids that a note had before it was merged with its namesake from another machine. Recall logs still use them.
  CREATE TABLE former_ids (id TEXT PRIMARY KEY, note TEXT NOT NULL);

  -- This store's place on a sync server. It has one row at most.
  CREATE TABLE stream (
    id TEXT PRIMARY KEY,
    link TEXT NOT NULL,
    epoch TEXT NOT NULL,
    cursor INTEGER NOT NULL,       -- every record up to this number has been merged
    queuing INTEGER NOT NULL,      -- whether changes go to the outbox
    queued INTEGER NOT NULL,       -- whether all that was there before has gone to it too
    unreadable INTEGER NOT NULL    -- how many records could not be decrypted
  );

  -- kind is 'note' with a note's id, 'name' with a name's hash, or 'walk' with a walk's id.
  CREATE TABLE outbox (kind TEXT NOT NULL, key TEXT NOT NULL, changes INTEGER NOT NULL, PRIMARY KEY (kind, key))
    WITHOUT ROWID;

  CREATE TABLE backups (
    conversation TEXT PRIMARY KEY,
    state TEXT NOT NULL,           -- 'kept', or 'private' or 'deleted' once its backup is removed
    title TEXT,                    -- a hash of the title that went up
    messages INTEGER,              -- how many messages have gone up, and a hash of their digests
    digest TEXT,
    part TEXT                      -- the last part that went up
  );

  -- The notes that the person chose to share with the team.
  CREATE TABLE shares (
    id TEXT PRIMARY KEY,           -- the note's id when it was first shared
    note TEXT NOT NULL,
    version TEXT,                  -- the version that they chose, or NULL once they took it back
    sent TEXT                      -- the version that the team has, or '' for none, or NULL when that is not known
  );

  CREATE TRIGGER queue_notes_insert AFTER INSERT ON notes
  WHEN EXISTS (SELECT 1 FROM stream WHERE queuing) BEGIN
    INSERT INTO outbox VALUES ('note', NEW.id, 0) ON CONFLICT DO UPDATE SET changes = changes + 1;
  END;
  CREATE TRIGGER queue_notes_update AFTER UPDATE ON notes
  WHEN EXISTS (SELECT 1 FROM stream WHERE queuing) BEGIN
    INSERT INTO outbox VALUES ('note', NEW.id, 0) ON CONFLICT DO UPDATE SET changes = changes + 1;
  END;
  CREATE TRIGGER queue_versions_insert AFTER INSERT ON versions
  WHEN EXISTS (SELECT 1 FROM stream WHERE queuing) BEGIN
    INSERT INTO outbox VALUES ('note', NEW.note, 0) ON CONFLICT DO UPDATE SET changes = changes + 1;
  END;
  CREATE TRIGGER queue_versions_update AFTER UPDATE ON versions
  WHEN EXISTS (SELECT 1 FROM stream WHERE queuing) BEGIN
    INSERT INTO outbox VALUES ('note', NEW.note, 0) ON CONFLICT DO UPDATE SET changes = changes + 1;
  END;
  CREATE TRIGGER queue_tombstones_insert AFTER INSERT ON tombstones
  WHEN EXISTS (SELECT 1 FROM stream WHERE queuing) BEGIN
    INSERT INTO outbox VALUES ('name', NEW.name_hash, 0) ON CONFLICT DO UPDATE SET changes = changes + 1;
  END;
  CREATE TRIGGER queue_tombstones_update AFTER UPDATE ON tombstones
  WHEN EXISTS (SELECT 1 FROM stream WHERE queuing) BEGIN
    INSERT INTO outbox VALUES ('name', NEW.name_hash, 0) ON CONFLICT DO UPDATE SET changes = changes + 1;
  END;
  CREATE TRIGGER queue_erased_versions_insert AFTER INSERT ON erased_versions
  WHEN EXISTS (SELECT 1 FROM stream WHERE queuing) BEGIN
    INSERT INTO outbox VALUES ('name', NEW.name_hash, 0) ON CONFLICT DO UPDATE SET changes = changes + 1;
  END;
  CREATE TRIGGER queue_walks_insert AFTER INSERT ON walks
  WHEN EXISTS (SELECT 1 FROM stream WHERE queuing) BEGIN
    INSERT INTO outbox VALUES ('walk', NEW.id, 0) ON CONFLICT DO UPDATE SET changes = changes + 1;
  END;
  CREATE TRIGGER queue_undone_walks_insert AFTER INSERT ON undone_walks
  WHEN EXISTS (SELECT 1 FROM stream WHERE queuing) BEGIN
    INSERT INTO outbox VALUES ('walk', NEW.id, 0) ON CONFLICT DO UPDATE SET changes = changes + 1;
  END;
`;
