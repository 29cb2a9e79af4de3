/** The part of format 1 that holds embeddings. */
export const VECTOR_TABLES = `
  -- A vector counts only while its version is the note's current one and its model is the chosen embedder.
  CREATE TABLE vectors (
    note TEXT PRIMARY KEY,
    version TEXT NOT NULL,
    model TEXT NOT NULL,
    vector BLOB NOT NULL       -- one signed byte for each dimension
  );
  CREATE TRIGGER vectors_go_with_notes AFTER DELETE ON notes BEGIN DELETE FROM vectors WHERE note = OLD.id; END;
`;
