/** Takes a memory store from format 1 to format 2. */
export const MEMORY_2 = `
  -- JSON: the fix that goes with the message, if it has one.
  ALTER TABLE notices ADD COLUMN fix TEXT;

  -- JSON: when the note applies, if its author said.
  ALTER TABLE versions ADD COLUMN applies TEXT;
  CREATE INDEX general_versions ON versions (date) WHERE applies ->> 'when' = 'always';
`;
