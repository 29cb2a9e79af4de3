import { describeApplies } from '../../../wording/applies';
import type { ForgetResult, Note, NoteRecord } from '../../../protocol/notes';
import { describeNamesake } from '../../../wording/note-changes';
import { describeStale } from '../../../wording/note-warnings';
import { columns, formatDay, indent, joinLines } from '../terminal';

/** A prefix such as "[pinned, stale] ". Empty for a note with nothing to flag. */
export function noteFlags(note: Note): string {
  const suggestion = note.disputed ? 'disputed' : note.suggestion && 'has a suggestion';
  const flags = [
    note.state !== 'active' && note.state,
    note.pinned && 'pinned',
    suggestion,
    note.stale && 'stale',
    note.unmerged && `unmerged: ${note.branch ?? ''}`,
  ].filter(Boolean);
  return flags.length > 0 ? `[${flags.join(', ')}] ` : '';
}

export function describeNote(note: NoteRecord): string {
  const label = (id: string) => (id === note.version ? 'current' : id === note.suggestion ? 'suggested' : '');
  const versions = note.versions.map(({ id, date, author, state, body }) => [
    formatDay(date),
    author,
    label(id),
    `${state === 'active' ? '' : `[${state}] `}${body.replace(/\s+/g, ' ')}`,
  ]);
  return joinLines(
    `${note.name} ${noteFlags(note)}(${note.kind}, ${note.sharedBy ? `shared by ${note.sharedBy}` : `by the ${note.author}`}, ${formatDay(note.date)})`,
    `\n${indent(note.body)}\n`,
    note.reason && `${note.state.replace(/^./, (first) => first.toUpperCase())} because: ${note.reason}`,
    note.applies && `Applies: ${describeApplies(note.applies)}`,
    note.files.length > 0 && `Files: ${note.files.join(', ')}`,
    note.stale && `May be stale: ${describeStale(note.stale)}`,
    note.branch &&
      `Branch: ${note.branch}${note.unmerged ? ` (${note.unmerged === 'deleted' ? 'deleted and ' : ''}not merged)` : ''}`,
    note.commit && `Commit: ${note.commit}`,
    ...note.sources.map(({ conversation, path }) => `From: ${path ?? conversation}`),
    versions.length > 1 && `Versions:\n${indent(columns(versions))}`,
    note.suggestion && 'Take the suggestion with "waymark accept", or keep yours with "waymark dismiss".',
  ).trimEnd();
}

export function describeForgotten({
  name,
  scopes,
  namesake,
  conversations,
  notes,
  files,
  writtenTo,
}: ForgetResult): string {
  const holders = conversations.map(({ id, path, copy }) =>
    joinLines(id, path && `  transcript: ${path}`, copy && `  our copy: ${copy}`),
  );
  return joinLines(
    `Forgot ${name}, with all its versions${scopes.length > 1 ? ', in the project and in user scope' : ''}.`,
    namesake && describeNamesake(namesake),
    ...writtenTo.map((file) => `${file} still has it. "waymark review write --to ${file}" takes it out.`),
    holders.length > 0 && `These conversations still hold its words:\n${indent(holders.join('\n'))}`,
    holders.length > 0 && '"waymark history delete ID" erases our copy. The transcript is the agent\'s own file.',
    notes.length > 0 && `These notes say much the same: ${notes.join(', ')}`,
    files.length > 0 && `These damaged files, set aside earlier, hold its words:\n${indent(files.join('\n'))}`,
  );
}
