import { failureOf, WaymarkError } from '../../sidecar/protocol/errors';
import type { ForgetResult } from '../../sidecar/protocol/notes';
import type { Hit } from '../../sidecar/protocol/recall';
import type { Target } from '../../sidecar/protocol/method-schema';
import { openingLine } from '../../sidecar/text/shorten';
import { describeBill, plural } from '../../sidecar/wording/format';
import { describeNamesake } from '../../sidecar/wording/note-changes';
import { continueConversation } from './continue-conversation';
import { recallFromProject } from './other-projects';
import { applyInstruction } from './user-instructions';
import { mergeFootprints, showFootprint, showWalkResults } from './walk-results';
import { noteLink, escapeText, writeNotice, showWalkFailure } from './notices';
import type { ParticipantTurn } from './participant-turn';
import { recordCarve, splitInstruction } from './turn-record';

/** The user runs slash commands explicitly, so they work even with recall switched off. */
type SlashCommand = (turn: ParticipantTurn, target: Target, text: string) => Promise<void>;

const SHOWN_HITS = 6;
const SHOWN_BODY_CHARS = 400;
const TRAIL_CHIPS = 1000;

const COMMANDS: Record<string, SlashCommand> = {
  remember,
  recall,
  forget,
  sleep,
  memory: recallFromProject,
  continue: continueConversation,
};

/** Runs the request's slash command. Returns the message that followed it, if the model should answer one. */
export async function runSlashCommand(turn: ParticipantTurn): Promise<string | undefined> {
  const { request, target } = turn;
  if (!target) throw new WaymarkError('memory-off', 'Memory belongs to a project. Open a folder, and trust it.');
  if (request.command === 'instruction') {
    const { name, message } = splitInstruction(request.prompt);
    return (await applyInstruction(turn, target, name)) && message !== '' ? message : undefined;
  }
  await COMMANDS[request.command ?? '']?.(turn, target, request.prompt.trim());
  return undefined;
}

async function remember(
  { host, stream, signal, record }: ParticipantTurn,
  target: Target,
  text: string,
): Promise<void> {
  if (text === '') {
    writeNotice(
      stream,
      'Say what to keep, with or without a name: `/remember test-command: Run the tests with pnpm test`',
    );
    return;
  }
  const { note, replaced = note.body } = await host.request('chat/remember', { target, text }, signal);
  const address = { name: note.name, ...target };
  recordCarve(record, note.name);
  if (replaced === note.body) {
    writeNotice(stream, `$(bookmark) Kept ${noteLink(address)}`);
    return;
  }
  const before = escapeText(openingLine(replaced, SHOWN_BODY_CHARS));
  writeNotice(
    stream,
    `$(bookmark) Updated ${noteLink(address)}. Its page keeps the version that this replaced:\n\n> ${before}`,
  );
}

async function recall(turn: ParticipantTurn, target: Target, query: string): Promise<void> {
  const { host, stream, signal, conversation } = turn;
  if (query !== '') {
    const hits = await search(turn, target, query);
    writeNotice(stream, hits.length > 0 ? formatHits(hits, target) : 'No note matches that.');
    return;
  }
  const { chips } = await host.request('walk/trail', { target, limit: TRAIL_CHIPS }, signal);
  conversation.unseenChips = chips.filter((chip) => chip.conversation.id === conversation.id).reverse();
  const carved = await listCarved(turn, target);
  if (
    !carved &&
    !conversation.walkFailure &&
    Object.values(mergeFootprints(conversation.unseenChips)).flat().length === 0
  ) {
    writeNotice(
      stream,
      'This conversation has filed nothing yet. To search memory, add some words: `/recall database`',
    );
  }
  showWalkResults(turn);
}

/** Lists the notes that were carved in this chat and are still recalled. Returns false if there are none. */
async function listCarved({ host, stream, signal, record }: ParticipantTurn, target: Target): Promise<boolean> {
  const found = await Promise.all(
    (record.carved ?? []).map((name) => host.request('notes/show', { target, name }, signal).catch(ignoreNotFound)),
  );
  const items = found.flatMap((note) =>
    note?.state === 'active' ? `- ${noteLink({ name: note.name, ...target })}: ${escapeText(note.description)}` : [],
  );
  if (items.length > 0)
    writeNotice(stream, [`$(bookmark) **${plural(items.length, 'note')} kept here**`, '', ...items].join('\n'));
  return items.length > 0;
}

/** Erasing cannot be undone, so it needs an exact name. Any other text lists the closest notes. */
async function forget(turn: ParticipantTurn, target: Target, name: string): Promise<void> {
  const { host, stream, signal, conversation } = turn;
  if (name === '') {
    writeNotice(stream, 'Name the note to erase for good: `/forget test-command`');
    return;
  }
  for (const scope of ['project', 'user'] as const) {
    const forgotten = await host
      .request('notes/forget', { target: { ...target, scope }, name }, signal)
      .catch(ignoreNotFound);
    if (!forgotten) continue;
    writeNotice(stream, describeForgotten(forgotten, { ...target, scope }));
    for (const { message } of forgotten.pending ?? []) writeNotice(stream, `$(warning) ${escapeText(message)}`);
    return;
  }
  const hits = await search(turn, target, name);
  writeNotice(stream, `No note has that name, so nothing was erased.${hits.length > 0 ? ' These come nearest:' : ''}`);
  if (hits.length > 0) writeNotice(stream, formatHits(hits, target));
  conversation.followups = hits
    .slice(0, 3)
    .map((hit) => ({ command: 'forget', prompt: hit.name, label: `Forget ${hit.name}` }));
}

async function sleep(turn: ParticipantTurn, target: Target): Promise<void> {
  const { host, stream, signal, conversation } = turn;
  stream.progress('Filing this conversation…');
  try {
    const { conversations } = await host.request('history/list', { target }, signal);
    if (!conversations.some(({ id }) => id === conversation.id)) {
      const why = (await listCarved(turn, target))
        ? 'more to file.'
        : 'to file. Only what is said while memory is on is stored.';
      writeNotice(stream, `There is nothing ${why}`);
      return;
    }
    const walked = await host.request('walk/sleep', { target, conversation: conversation.id }, signal);
    if (!showFootprint(turn, mergeFootprints(conversation.unseenChips.splice(0)))) {
      writeNotice(
        stream,
        walked.ingested > 0 ? 'Filed. Nothing in it needed a note.' : 'Nothing new: it is all filed.',
      );
    }
    if (walked.calls > 0) writeNotice(stream, `_${escapeText(describeBill(walked))}_`);
  } catch (error) {
    signal.throwIfAborted();
    showWalkFailure(stream, failureOf(error));
  }
  conversation.walkFailure = undefined;
}

async function search({ host, signal }: ParticipantTurn, target: Target, query: string): Promise<Hit[]> {
  const { results } = await host.request('recall/search', { target, queries: [query], limit: SHOWN_HITS }, signal);
  return results[0]?.hits ?? [];
}

function formatHits(hits: Hit[], { cwd }: Target): string {
  const item = ({ name, scope, kind, date, body }: Hit) => {
    const labels = [kind, ...(scope === 'user' ? ['user scope'] : []), date.slice(0, 10)].join(' · ');
    const text = openingLine(body, SHOWN_BODY_CHARS);
    return `- ${noteLink({ name, scope, cwd })} _${labels}_  \n  ${escapeText(text)}`;
  };
  return hits.map(item).join('\n');
}

function describeForgotten(forgotten: ForgetResult, target: Target): string {
  const { name, namesake, writtenTo, conversations, notes, files } = forgotten;
  const holders = [
    ...writtenTo.map(escapeText),
    ...(conversations.length > 0 ? [plural(conversations.length, 'stored conversation')] : []),
    ...notes.map((other) => noteLink({ ...target, name: other })),
    ...files.map(escapeText),
  ];
  const still = holders.length > 0 ? ` Its words still stand in ${holders.join(', ')}.` : '';
  return `$(trash) Forgot **${escapeText(name)}**, with all its versions.${still}${namesake ? ` ${describeNamesake(namesake)}` : ''}`;
}

function ignoreNotFound(error: unknown): undefined {
  if (failureOf(error).code === 'not-found') return undefined;
  throw error;
}
