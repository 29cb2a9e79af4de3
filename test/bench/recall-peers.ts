import initSqlite from '@sqlite.org/sqlite-wasm';
import MiniSearch from 'minisearch';
import { stemmer } from 'stemmer';
import { STOP_WORDS } from '../../sidecar/text/stop-words';

const HITS = 10;

/** A query's distinct words. Peers get the same stemmer and stop words as Waymark. */
function wordsOf(query: string) {
  return [...new Set(query.toLowerCase().match(/[\p{L}\p{N}]+/gu))].filter((word) => !STOP_WORDS.has(word));
}

function miniSearch(notes) {
  const processTerm = (term: string) => (STOP_WORDS.has(term.toLowerCase()) ? null : stemmer(term));
  const index = new MiniSearch({ idField: 'name', fields: ['body', 'cues'], processTerm });
  index.addAll(notes);
  return (query: string) =>
    index
      .search(wordsOf(query).join(' '))
      .slice(0, HITS)
      .map(({ id }) => id);
}

let sqlite;

async function fts5(notes) {
  const db = new (await (sqlite ??= initSqlite())).oo1.DB(':memory:');
  db.exec(`CREATE VIRTUAL TABLE notes USING fts5(name UNINDEXED, body, cues, tokenize = 'porter unicode61'); BEGIN`);
  const insert = db.prepare('INSERT INTO notes VALUES (?, ?, ?)');
  for (const { name, body, cues = '' } of notes) insert.bind([name, body, cues]).stepReset();
  insert.finalize();
  db.exec('COMMIT');
  return (query: string) => {
    const match = wordsOf(query).map((word) => `"${word}"`);
    const sql = `SELECT name FROM notes WHERE notes MATCH ? ORDER BY rank LIMIT ${HITS}`;
    return match.length === 0 ? [] : db.selectArrays(sql, [match.join(' OR ')]).flat();
  };
}

/** Each indexes some notes, and gives a function from a query to the names of the best ten. */
export const PEERS = { MiniSearch: miniSearch, 'SQLite FTS5 on WASM': fts5 };
