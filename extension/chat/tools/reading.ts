import { readFile, stat } from 'node:fs/promises';
import { relative } from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod/mini';
import { failureOf } from '../../../sidecar/protocol/errors';
import { decodeText } from '../../../sidecar/text/decode';
import { plain } from '../remarks';
import type { Turn } from '../turn';
import { confined, type Bounds } from './confined';
import { checked, objectSchema, type Tool } from './tool';

const LINES_AT_ONCE = 400;
const MOST_FILES = 20_000;
const MOST_MATCHES = 100;
const MOST_SKIPPED_FILES = 5;
const LARGEST_FILE_BYTES = 1_000_000;
const SHOWN_LINE_CHARS = 240;
const GENERATED = '**/{.git,node_modules,.venv,venv,__pycache__,dist,target,.next}/**';

const Read = z.object({ path: z.string(), line: z.nullish(z.number()) });
const Search = z.object({ text: z.nullish(z.string()), glob: z.nullish(z.string()) });

export function readTool({ stream }: Turn, bounds: Bounds): Tool {
  return {
    name: 'read_file',
    description: `Read up to ${LINES_AT_ONCE} lines of a text file in the workspace, with its unsaved changes.`,
    inputSchema: objectSchema(
      { path: ['string', 'Relative to the working folder, or absolute'], line: ['integer', 'The first line, from 1'] },
      'path',
    ),
    async run(input) {
      const { path, line } = checked(Read, input);
      const document = await vscode.workspace.openTextDocument(await confined(bounds, path));
      stream.reference(document.uri);
      const start = Math.max(0, Math.floor(line ?? 1) - 1);
      const end = start + LINES_AT_ONCE;
      const rest = end < document.lineCount ? `\n[It has ${document.lineCount} lines. Line ${end + 1} is next.]` : '';
      return { output: document.getText(new vscode.Range(start, 0, end, 0)) + rest || '[No text.]', ok: true };
    },
  };
}

export function searchTool({ stream, token, signal }: Turn, bounds: Bounds): Tool {
  return {
    name: 'search_files',
    description: 'Find the lines in the workspace that hold some text, ignoring case. With no text, list the files.',
    inputSchema: objectSchema({
      text: ['string', 'Literal text, not a pattern'],
      glob: ['string', 'Which files, such as src/**/*.ts'],
    }),
    async run(input) {
      const { text, glob } = checked(Search, input);
      stream.progress(text ? `Searching for “${plain(text)}”` : 'Listing files');
      const files = await vscode.workspace.findFiles(glob?.length ? glob : '**/*', GENERATED, MOST_FILES, token);
      const found: string[] = [];
      const skipped: string[] = [];
      for (const path of files.map(({ fsPath }) => fsPath).sort()) {
        signal.throwIfAborted();
        if (found.length > MOST_MATCHES) break;
        const name = relative(bounds.cwd, path);
        const { lines = [], problem } = text ? await matchingLines(path, name, text) : { lines: [''] };
        if ((lines.length === 0 && !problem) || !(await confined(bounds, path).catch(() => undefined))) continue;
        if (problem) skipped.push(`[Not searched: ${problem}]`);
        found.push(...lines.slice(0, MOST_MATCHES + 1).map((line) => name + line));
      }
      const partial = found.length > MOST_MATCHES || files.length === MOST_FILES;
      const matches = found.slice(0, MOST_MATCHES).join('\n') || 'Nothing found.';
      const output = [matches, ...skipped.slice(0, MOST_SKIPPED_FILES)].join('\n');
      return { output: partial ? `${output}\n[There may be more. Narrow the search.]` : output, ok: true };
    },
  };
}

/** Large, binary and unreadable files have no matches. A text file that cannot be decoded gives a `problem`. */
async function matchingLines(
  path: string,
  name: string,
  text: string,
): Promise<{ lines?: string[]; problem?: string }> {
  const bytes = await stat(path)
    .then((file) => (file.isFile() && file.size <= LARGEST_FILE_BYTES ? readFile(path) : undefined))
    .catch(() => undefined);
  if (!bytes) return {};
  let content: string;
  try {
    content = decodeText(bytes, name);
  } catch (error) {
    return bytes.includes(0) ? {} : { problem: failureOf(error).message };
  }
  const wanted = text.toLowerCase();
  if (content.includes('\0') || !content.toLowerCase().includes(wanted)) return {};
  const lines = content
    .split('\n')
    .flatMap((line, index) =>
      line.toLowerCase().includes(wanted) ? `:${index + 1}: ${line.trim().slice(0, SHOWN_LINE_CHARS)}` : [],
    );
  return { lines };
}
