import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import type stringWidth from 'string-width';
import { WaymarkError } from '../../protocol/errors';

/** Replaces control characters, so that stored text cannot send escape sequences to the terminal. */
export function replaceControlCharacters(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, '\ufffd');
}

/** Progress and warnings go to standard error, so that standard output holds the result alone. */
export function printStatus(text: string): void {
  process.stderr.write(`${replaceControlCharacters(text)}\n`);
}

/** The number of terminal cells that text fills. */
function displayWidth(text: string): number {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- its Unicode tables are slow to load, so only on use
  return (require('string-width') as { default: typeof stringWidth }).default(text);
}

/** Aligns rows in columns. */
export function columns(rows: readonly (readonly string[])[]): string {
  const measured = rows.map((row) =>
    row.map(replaceControlCharacters).map((text) => ({ text, width: displayWidth(text) })),
  );
  const widths: number[] = [];
  for (const row of measured)
    row.forEach(({ width }, column) => (widths[column] = Math.max(widths[column] ?? 0, width)));
  return measured
    .map((row) => row.map(({ text, width }, column) => text + ' '.repeat((widths[column] ?? 0) - width)))
    .map((row) => row.join('  ').trimEnd())
    .join('\n');
}

export function indent(text: string): string {
  return text.replace(/^(?=.)/gm, '  ');
}

/** Joins the strings with newlines, skipping `false`, `null` and `undefined`. */
export function joinLines(...parts: (string | false | undefined | null)[]): string {
  return parts.filter((part) => typeof part === 'string').join('\n');
}

export function formatDay(date: string): string {
  return date.slice(0, 10);
}

/** Whether both standard input and standard error are terminals, so that a question can be asked. */
export function isInteractive(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY;
}

/** Asks a question at the terminal. `draft` is typed in already, and `ended` is the answer if the input ends first. */
export async function ask(question: string, { draft = '', ended = '' } = {}): Promise<string> {
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  try {
    const answer = prompt.question(`${question} `).catch(() => ended);
    if (draft) prompt.write(replaceControlCharacters(draft));
    return (await answer).trim();
  } finally {
    prompt.close();
  }
}

export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test(await ask(`${question} [y/N]`));
}

/** Asks for a secret at a terminal, and does not echo it. */
export async function askSecret(label: string): Promise<string> {
  const discard = new Writable({ write: (_chunk, _encoding, done) => done() });
  const prompt = createInterface({ input: process.stdin, output: discard, terminal: true });
  process.stderr.write(`${label} (not shown): `);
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
