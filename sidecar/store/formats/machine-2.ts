/** Takes the machine store from format 1 to format 2. */
export const MACHINE_2 = `
  -- Each stream that a store has synced with. space and server are '' where format 1 did not record them.
  CREATE TABLE uploads (
    store TEXT NOT NULL,
    stream TEXT NOT NULL,
    space TEXT NOT NULL,         -- the space's salt
    server TEXT NOT NULL,        -- its address, without the password
    position INTEGER NOT NULL,   -- the highest is the store's present stream
    pending INTEGER NOT NULL,    -- whether an erasure has yet to reach it
    PRIMARY KEY (store, stream)
  );

  -- The stores that may have synced in format 1, until each has been opened to read which stream it used.
  CREATE TABLE unlisted_uploads (store TEXT PRIMARY KEY);
  INSERT INTO unlisted_uploads SELECT id FROM projects UNION SELECT 'user';

  -- The notes that stayed with a team when their project left it.
  CREATE TABLE left_shares (
    project TEXT NOT NULL,
    note TEXT NOT NULL,
    space TEXT NOT NULL,
    team TEXT NOT NULL,
    pending INTEGER NOT NULL,    -- whether it has been forgotten or unshared here
    PRIMARY KEY (project, note, space)
  );

  -- What a call through an agent's plan would have cost at list price. Its usd is null, since nothing is charged.
  ALTER TABLE spend ADD COLUMN list_usd REAL;

  -- For each agent seat, where its login is and what the agent last said of itself. Never a token.
  CREATE TABLE agent_seats (name TEXT PRIMARY KEY, record TEXT NOT NULL);

  -- Why a model's last call failed, as JSON. It counts only while the model has the same stamp.
  CREATE TABLE model_faults (name TEXT PRIMARY KEY, stamp TEXT NOT NULL, failure TEXT NOT NULL);

  -- The conversations that a run has yet to file, as a JSON list of keys.
  CREATE TABLE run_queues (run TEXT PRIMARY KEY, keys TEXT NOT NULL);

  -- The projects in which redoing the built-in extractor's work with a model has been offered.
  CREATE TABLE redo_offers (project TEXT PRIMARY KEY);
`;
