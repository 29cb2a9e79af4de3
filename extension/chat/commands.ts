import { failureOf, WaymarkError } from '../../sidecar/protocol/errors';
import type { Forgotten } from '../../sidecar/protocol/notes';
import type { Hit } from '../../sidecar/protocol/recall';
import type { Target } from '../../sidecar/protocol/table';
import { describeBill, plural } from '../../sidecar/wording/format';
import { cutTo } from './context-window';
import { continueConversation } from './continuing';
import { drawOnProject } from './other-projects';
import { pullInstruction } from './instructing';
import { footprintOf, showFootprint, showNews } from './news';
import { noteLink, plain, remark, showRefusal } from './remarks';
import type { Turn } from './turn';
import { splitInstruction } from './record';

/** Slash commands are the person's own acts, so they work whatever the recall switches say. */
type SlashCommand = (turn: Turn, target: Target, text: string) => Promise<void>;

const SHOWN_HITS = 6;
const SHOWN_BODY_CHARS = 400;
const TRAIL_CHIPS = 1000;

const COMMANDS: Record<string, SlashCommand> = {
  remember,
  recall,
  forget,
  sleep,
  memory: drawOnProject,
  continue: continueConversation,
};

/** Gives the message that came with the command, if the model is to answer one. */
export async function runSlashCommand(turn: Turn): Promise<string | undefined> {
  const { request, target } = turn;
  if (!target) throw new WaymarkError('memory-off', 'Memory belongs to a project. Open a folder, and trust it.');
  if (request.command === 'instruction') {
    const { name, message } = splitInstruction(request.prompt);
    return (await pullInstruction(turn, target, name)) && message !== '' ? message : undefined;
  }
  await COMMANDS[request.command ?? '']?.(turn, target, request.prompt.trim());
  return undefined;
}

async function remember({ host, stream, signal }: Turn, target: Target, text: string): Promise<void> {
  if (text === '') {
    remark(stream, 'Say what to keep, with or without a name: `/remember test-command: Run the tests with pnpm test`');
    return;
  }
  const { note, updated } = await host.request('chat/remember', { target, text }, signal);
  remark(stream, `$(bookmark) ${updated ? 'Updated' : 'Kept'} ${noteLink({ name: note.name, ...target })}`);
}

async function recall(turn: Turn, target: Target, query: string): Promise<void> {
  const { host, stream, signal, conversation } = turn;
  if (query !== '') {
    const hits = await search(turn, target, query);
    remark(stream, hits.length > 0 ? listOf(hits, target) : 'No note matches that.');
    return;
  }
  const { chips } = await host.request('walk/trail', { target, limit: TRAIL_CHIPS }, signal);
  conversation.chips = chips.filter((chip) => chip.conversation.id === conversation.id).reverse();
  if (!conversation.refusal && Object.values(footprintOf(conversation.chips)).flat().length === 0) {
    remark(stream, 'This conversation has filed nothing yet. To search memory, add some words: `/recall database`');
  }
  showNews(turn);
}

/** Erasing cannot be undone, so it takes an exact name. Anything else is answered with the nearest notes. */
async function forget(turn: Turn, target: Target, name: string): Promise<void> {
  const { host, stream, signal, conversation } = turn;
  if (name === '') {
    remark(stream, 'Name the note to erase for good: `/forget test-command`');
    return;
  }
  for (const scope of ['project', 'user'] as const) {
    const forgotten = await host
      .request('notes/forget', { target: { ...target, scope }, name }, signal)
      .catch(unlessMissing);
    if (!forgotten) continue;
    remark(stream, describeForgotten(forgotten, { ...target, scope }));
    return;
  }
  const hits = await search(turn, target, name);
  remark(stream, `No note has that name, so nothing was erased.${hits.length > 0 ? ' These come nearest:' : ''}`);
  if (hits.length > 0) remark(stream, listOf(hits, target));
  conversation.offers = hits
    .slice(0, 3)
    .map((hit) => ({ command: 'forget', prompt: hit.name, label: `Forget ${hit.name}` }));
}

async function sleep(turn: Turn, target: Target): Promise<void> {
  const { host, stream, signal, conversation } = turn;
  stream.progress('Filing this conversation…');
  try {
    const { conversations } = await host.request('history/list', { target }, signal);
    if (!conversations.some(({ id }) => id === conversation.id)) {
      remark(stream, 'There is nothing to file. Only what is said while memory is on is stored.');
      return;
    }
    const walked = await host.request('walk/sleep', { target, conversation: conversation.id }, signal);
    if (!showFootprint(turn, footprintOf(conversation.chips.splice(0)))) {
      remark(stream, walked.ingested > 0 ? 'Filed. Nothing in it needed a note.' : 'Nothing new: it is all filed.');
    }
    if (walked.calls > 0) remark(stream, `_${plain(describeBill(walked))}_`);
  } catch (error) {
    signal.throwIfAborted();
    showRefusal(stream, failureOf(error));
  }
  conversation.refusal = undefined;
}

async function search({ host, signal }: Turn, target: Target, query: string): Promise<Hit[]> {
  const { results } = await host.request('recall/search', { target, queries: [query], limit: SHOWN_HITS }, signal);
  return results[0]?.hits ?? [];
}

function listOf(hits: Hit[], { cwd }: Target): string {
  const item = ({ name, scope, kind, date, body }: Hit) => {
    const labels = [kind, ...(scope === 'user' ? ['user scope'] : []), date.slice(0, 10)].join(' · ');
    const text = cutTo(body, SHOWN_BODY_CHARS).replace(/\s+/g, ' ');
    return `- ${noteLink({ name, scope, cwd })} _${labels}_  \n  ${plain(text)}`;
  };
  return hits.map(item).join('\n');
}

function describeForgotten({ name, conversations, notes, files }: Forgotten, target: Target): string {
  const holders = [
    ...(conversations.length > 0 ? [plural(conversations.length, 'stored conversation')] : []),
    ...notes.map((other) => noteLink({ ...target, name: other })),
    ...files.map(plain),
  ];
  const still = holders.length > 0 ? ` Its words still stand in ${holders.join(', ')}.` : '';
  return `$(trash) Forgot **${plain(name)}**, with all its versions.${still}`;
}

function unlessMissing(error: unknown): undefined {
  if (failureOf(error).code === 'not-found') return undefined;
  throw error;
}
