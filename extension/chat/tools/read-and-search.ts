import { readFile, stat } from 'node:fs/promises';
import { relative } from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod/mini';
import { failureOf } from '../../../sidecar/protocol/errors';
import { decodeText } from '../../../sidecar/text/decode';
import { escapeText } from '../notices';
import type { ParticipantTurn } from '../participant-turn';
import { resolveInWorkspace, type WorkspaceBounds } from './workspace-paths';
import { parseInput, objectSchema, type Tool } from './tool';

const PAGE_LINES = 400;
const MAX_FILES = 20_000;
const MAX_MATCHES = 100;
const MAX_SKIPPED_FILES = 5;
const MAX_FILE_BYTES = 1_000_000;
const SHOWN_LINE_CHARS = 240;
const GENERATED = '**/{.git,node_modules,.venv,venv,__pycache__,dist,target,.next}/**';

const Read = z.object({ path: z.string(), line: z.nullish(z.number()) });
const Search = z.object({ text: z.nullish(z.string()), glob: z.nullish(z.string()) });

export function readTool({ stream }: ParticipantTurn, bounds: WorkspaceBounds): Tool {
  return {
    name: 'read_file',
    description: `Read up to ${PAGE_LINES} lines of a text file in the workspace, with its unsaved changes.`,
    inputSchema: objectSchema(
      { path: ['string', 'Relative to the working folder, or absolute'], line: ['integer', 'The first line, from 1'] },
      'path',
    ),
    async run(input) {
      const { path, line } = parseInput(Read, input);
      const document = await vscode.workspace.openTextDocument(await resolveInWorkspace(bounds, path));
      stream.reference(document.uri);
      const start = Math.max(0, Math.floor(line ?? 1) - 1);
      const end = start + PAGE_LINES;
      const rest = end < document.lineCount ? `\n[It has ${document.lineCount} lines. Line ${end + 1} is next.]` : '';
      return { output: document.getText(new vscode.Range(start, 0, end, 0)) + rest || '[No text.]', ok: true };
    },
  };
}

export function searchTool({ stream, token, signal }: ParticipantTurn, bounds: WorkspaceBounds): Tool {
  return {
    name: 'search_files',
    description: 'Find the lines in the workspace that hold some text, ignoring case. With no text, list the files.',
    inputSchema: objectSchema({
      text: ['string', 'Literal text, not a pattern'],
      glob: ['string', 'Which files, such as src/**/*.ts'],
    }),
    async run(input) {
      const { text, glob } = parseInput(Search, input);
      stream.progress(text ? `Searching for “${escapeText(text)}”` : 'Listing files');
      const files = await vscode.workspace.findFiles(glob?.length ? glob : '**/*', GENERATED, MAX_FILES, token);
      const found: string[] = [];
      const skipped: string[] = [];
      for (const path of files.map(({ fsPath }) => fsPath).sort()) {
        signal.throwIfAborted();
        if (found.length > MAX_MATCHES) break;
        const name = relative(bounds.cwd, path);
        const { lines = [], problem } = text ? await matchingLines(path, name, text) : { lines: [''] };
        if ((lines.length === 0 && !problem) || !(await resolveInWorkspace(bounds, path).catch(() => undefined)))
          continue;
        if (problem) skipped.push(`[Not searched: ${problem}]`);
        found.push(...lines.slice(0, MAX_MATCHES + 1).map((line) => name + line));
      }
      const partial = found.length > MAX_MATCHES || files.length === MAX_FILES;
      const matches = found.slice(0, MAX_MATCHES).join('\n') || 'Nothing found.';
      const output = [matches, ...skipped.slice(0, MAX_SKIPPED_FILES)].join('\n');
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
    .then((file) => (file.isFile() && file.size <= MAX_FILE_BYTES ? readFile(path) : undefined))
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
