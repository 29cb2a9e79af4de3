import { CHECKPOINT_TABLES } from './checkpoint-tables';
import { HISTORY_TABLES } from './history-tables';
import { SYNC_TABLES } from './sync-tables';
import type { Migrations } from './recovery';
import { VECTOR_TABLES } from './vector-tables';

/** A store of notes: a project's, user scope's, or a file that a person names. Dates are ISO text in UTC. */
export const MEMORY_FORMAT: Migrations = [
  `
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
  ` +
    VECTOR_TABLES +
    CHECKPOINT_TABLES +
    HISTORY_TABLES.memory +
    SYNC_TABLES.memory,
];
