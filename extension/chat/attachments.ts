import * as vscode from 'vscode';
import { truncate } from './context-window';
import { escapeText, writeNotice } from './notices';
import type { ParticipantTurn } from './participant-turn';

export function attachedUris({ references }: vscode.ChatRequest): vscode.Uri[] {
  return references.flatMap(({ value }) =>
    value instanceof vscode.Location ? value.uri : value instanceof vscode.Uri ? value : [],
  );
}

/** The request's attachments as text, within `roomChars` in total. Warns about any that are unreadable or truncated. */
export async function readAttachments({ request, stream }: ParticipantTurn, roomChars: number): Promise<string> {
  const read = await Promise.all(request.references.toReversed().map(readAttachment));
  const readable = read.flatMap(({ name, text }) => (text === undefined ? [] : { name, text }));
  const left = readable.length;
  const shares = new Map<object, number>();
  for (const [index, one] of readable.toSorted((a, b) => a.text.length - b.text.length).entries()) {
    const share = Math.min(one.text.length, Math.floor(roomChars / (left - index)));
    shares.set(one, share);
    roomChars -= share;
  }
  const warn = (problem: string, some: { name: string }[]) => {
    if (some.length > 0)
      writeNotice(stream, `$(warning) ${problem}: ${escapeText(some.map(({ name }) => name).join(', '))}`);
  };
  warn(
    'Not sent, since only text can be',
    read.filter(({ text }) => text === undefined),
  );
  warn(
    'Cut to fit the context window',
    readable.filter((one) => shares.get(one) !== one.text.length),
  );
  return readable
    .map(
      (one) =>
        `<attachment name=${JSON.stringify(one.name)}>\n${truncate(one.text, shares.get(one) ?? 0)}\n</attachment>`,
    )
    .join('\n');
}

async function readAttachment({
  id,
  value,
  modelDescription,
}: vscode.ChatPromptReference): Promise<{ name: string; text?: string }> {
  if (typeof value === 'string') return { name: modelDescription ?? id, text: value };
  const { uri, range } = value instanceof vscode.Location ? value : { uri: value, range: undefined };
  if (!(uri instanceof vscode.Uri)) return { name: modelDescription ?? 'an attachment' };
  const name = vscode.workspace.asRelativePath(uri) + (range ? `:${range.start.line + 1}-${range.end.line + 1}` : '');
  const text = await vscode.workspace.openTextDocument(uri).then(
    (document) => document.getText(range),
    () => listFolder(uri),
  );
  return { name, text };
}

function listFolder(folder: vscode.Uri): Thenable<string | undefined> {
  return vscode.workspace.fs.readDirectory(folder).then(
    (entries) => entries.map(([name, type]) => (type & vscode.FileType.Directory ? `${name}/` : name)).join('\n'),
    () => undefined,
  );
}
