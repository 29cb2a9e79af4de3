/** Queues a record whenever a row of it changes, in a store whose memory is synced. */
function queuing(table: string, kind: string, key: string, events = ['INSERT', 'UPDATE']): string {
  const triggers = events.map(
    (event) => `
  CREATE TRIGGER queue_${table}_${event.toLowerCase()} AFTER ${event} ON ${table}
  WHEN EXISTS (SELECT 1 FROM stream WHERE queuing) BEGIN
    INSERT INTO outbox VALUES ('${kind}', NEW.${key}, 0) ON CONFLICT DO UPDATE SET changes = changes + 1;
  END;`,
  );
  return triggers.join('');
}

export const SYNC_TABLES = {
  memory:
    `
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
  ` +
    queuing('notes', 'note', 'id') +
    queuing('versions', 'note', 'note') +
    queuing('tombstones', 'name', 'name_hash') +
    queuing('erased_versions', 'name', 'name_hash', ['INSERT']) +
    queuing('walks', 'walk', 'id', ['INSERT']) +
    queuing('undone_walks', 'walk', 'id', ['INSERT']),

  machine: `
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
  `,
};
