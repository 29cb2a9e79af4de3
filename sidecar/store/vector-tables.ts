/** The part of format 1 that holds embeddings. */
export const VECTOR_TABLES = ``;
