import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { WaymarkError } from '../../protocol/errors';

/** Keeps a note's text from driving the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, '\ufffd');
}

/** Lines up rows in columns. The last column is left as it is. */
export function columns(rows: readonly (readonly string[])[]): string {
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, index) => (widths[index] = Math.max(widths[index] ?? 0, cell.length)));
  const padded = (cell: string, index: number, row: readonly string[]) =>
    index === row.length - 1 ? cell : cell.padEnd(widths[index] ?? 0);
  return rows.map((row) => row.map(padded).join('  ').trimEnd()).join('\n');
}

export function indent(text: string): string {
  return text.replace(/^(?=.)/gm, '  ');
}

/** Joins the lines that are there. */
export function lines(...parts: (string | false | undefined | null)[]): string {
  return parts.filter((part) => typeof part === 'string').join('\n');
}

export function day(date: string): string {
  return date.slice(0, 10);
}

/** Whether a person is there to see progress and to answer. */
export function isInteractive(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY;
}

/** Empty if the person ends the input. */
export async function ask(question: string): Promise<string> {
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  try {
    return (await prompt.question(`${question} `).catch(() => '')).trim();
  } finally {
    prompt.close();
  }
}

export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test(await ask(`${question} [y/N]`));
}

/** Asks for a secret at a terminal, and does not echo it. */
export async function askUnseen(what: string): Promise<string> {
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  const prompt = createInterface({ input: process.stdin, output: nowhere, terminal: true });
  process.stderr.write(`${what} (not shown): `);
  try {
    return await new Promise<string>((resolve, reject) => {
      prompt.once('line', resolve);
      prompt.once('close', () =>
        reject(new WaymarkError('cancelled', 'No answer was given, and nothing was changed.')),
      );
    });
  } finally {
    prompt.close();
    process.stderr.write('\n');
  }
}
