/** Takes a memory store from format 1 to format 2. */
export const MEMORY_2 = `
  -- JSON: the fix that goes with the message, if it has one.
  ALTER TABLE notices ADD COLUMN fix TEXT;
`;
