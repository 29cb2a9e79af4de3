/**
 * Format 1 of a space on a sync server, given the schema's quoted name. Every id, name and key is random or a keyed
 * hash, and every body is encrypted. It is released, so this text never changes; a test holds its checksum.
 */
export const SPACE_1 = (schema: string) => `
  CREATE TABLE IF NOT EXISTS ${schema}.space (
    one boolean PRIMARY KEY DEFAULT true CHECK (one), format integer NOT NULL, salt text NOT NULL, proof text NOT NULL);
  CREATE TABLE IF NOT EXISTS ${schema}.streams (
    id text PRIMARY KEY, name text NOT NULL UNIQUE, aliases text[] NOT NULL, epoch text NOT NULL, head bigint NOT NULL);
  CREATE TABLE IF NOT EXISTS ${schema}.records (
    stream text REFERENCES ${schema}.streams ON DELETE CASCADE, key text COLLATE "C", seq bigint NOT NULL, body bytea NOT NULL,
    PRIMARY KEY (stream, key), UNIQUE (stream, seq));
  CREATE TABLE IF NOT EXISTS ${schema}.backups (
    stream text REFERENCES ${schema}.streams ON DELETE CASCADE, conversation text, deleted boolean NOT NULL, parts integer NOT NULL,
    private boolean NOT NULL DEFAULT false, PRIMARY KEY (stream, conversation));
  CREATE TABLE IF NOT EXISTS ${schema}.backup_parts (
    stream text, conversation text, part text, number integer NOT NULL, body bytea NOT NULL,
    PRIMARY KEY (stream, conversation, part), FOREIGN KEY (stream, conversation) REFERENCES ${schema}.backups ON DELETE CASCADE)`;
