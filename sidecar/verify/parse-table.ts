export interface TableRow {
  /** The line that it starts on. */
  line: number;
  cells: string[];
}

/** Splits delimited text as a spreadsheet saves it. A quote is special only around a whole cell. */
export function parseTable(text: string, delimiter: string): TableRow[] {
  const cell = new RegExp(`(?: *"((?:[^"]|"")*)" *|([^${delimiter}\\n]*))([${delimiter}\\n]|$)`, 'y');
  const plain = text.replace(/\r\n?/g, '\n');
  const rows: TableRow[] = [];
  let row: TableRow = { line: 1, cells: [] };
  let line = 1;
  for (let match; (match = cell.exec(plain));) {
    const [whole, quoted, bare = '', end] = match;
    row.cells.push((quoted?.replaceAll('""', '"') ?? bare).trim());
    line += whole.split('\n').length - 1;
    if (end === delimiter) continue;
    if (row.cells.some(Boolean)) rows.push(row);
    if (end === '') break;
    row = { line, cells: [] };
  }
  return rows;
}
