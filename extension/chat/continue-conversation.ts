import * as vscode from 'vscode';
import type { ChatMessage } from '../../sidecar/protocol/chat';
import type { ConversationInfo } from '../../sidecar/protocol/conversations';
import { failureOf } from '../../sidecar/protocol/errors';
import { SOURCE_NAMES } from '../../sidecar/protocol/kinds';
import type { Target } from '../../sidecar/protocol/method-schema';
import { openingLine, shorten } from '../../sidecar/text/shorten';
import { describeTurns } from '../../sidecar/wording/turn-agents';
import type { ConversationAddress, EditorProblem } from '../../webview/shared/messages';
import type { EarlierTurn } from './context-window';
import { conversationNamed, nameToContinue, typeableTitle } from './continue-names';
import { commandLink, escapeText, writeNotice, showProblem } from './notices';
import type { ParticipantTurn } from './participant-turn';
import { withDeadline } from './cancellation';

const OPEN_CONVERSATION = 'waymark.openConversation';
const OFFERED_CONVERSATIONS = 5;
const RECAP_CHARS = 600;
const HISTORY_DEADLINE_MS = 10_000;

/** `/continue NAME` resumes a stored conversation in this chat, whichever agent it began in. */
export async function continueConversation(turn: ParticipantTurn, inFocus: Target, name: string): Promise<void> {
  const { host, stream, signal, record, conversation: chat } = turn;
  let address = conversationNamed(name);
  if (!address) {
    const { conversations } = await host.request('history/list', { target: inFocus }, signal);
    const choices = conversations.filter((one) =>
      name === '' ? !one.private && one.id !== chat.id : typeableTitle(one.title) === typeableTitle(name),
    );
    if (name === '' || choices.length > 1) {
      offer(turn, inFocus, choices);
      return;
    }
    address = choices[0] && { conversation: choices[0].key, cwd: inFocus.cwd };
  }
  const { target, conversation, through, turns, lastSaid } = await (address
    ? readContext(turn, address)
    : findById(turn, inFocus, name));
  const { id, key, title } = conversation;
  Object.assign(record, { conversation: id, cwd: target.cwd, continues: { key, through } });

  const link = commandLink(title, 'Open this conversation', OPEN_CONVERSATION, { conversation: key, ...target });
  writeNotice(stream, `$(history) Continuing ${link}: ${escapeText(describeTurns(turns))}.`, OPEN_CONVERSATION);
  if (lastSaid.prompt !== '')
    writeNotice(stream, `**You**\n\n${escapeText(openingLine(lastSaid.prompt, RECAP_CHARS))}`);
  if (lastSaid.reply === '') return;
  const agent = turns.at(-1)?.agent;
  writeNotice(stream, `**${agent ? escapeText(SOURCE_NAMES[agent]) : 'Assistant'}**`);
  showReply(stream, lastSaid.reply);
}

function offer({ stream, conversation: chat }: ParticipantTurn, { cwd }: Target, choices: ConversationInfo[]): void {
  writeNotice(
    stream,
    choices.length > 0 ? 'Choose one below, or any in the History view.' : 'There is none to continue.',
  );
  chat.followups = choices.slice(0, OFFERED_CONVERSATIONS).map((one) => ({
    command: 'continue',
    prompt: nameToContinue(one, cwd),
    label: `Continue “${one.title}” (${SOURCE_NAMES[one.source]}, ${new Date(one.date).toLocaleString()})`,
  }));
}

/**
 * Draws the start of a stored reply as Markdown, cut after a line where it can be. It is not trusted, so its links run
 * no command, and an image is only linked to.
 */
function showReply(stream: vscode.ChatResponseStream, reply: string): void {
  const lineEnd = reply.length > RECAP_CHARS ? reply.lastIndexOf('\n', RECAP_CHARS) : -1;
  const start = lineEnd > RECAP_CHARS / 4 ? `${reply.slice(0, lineEnd).trimEnd()}\n\n…` : shorten(reply, RECAP_CHARS);
  stream.markdown(start.replaceAll('![', '!\u200b['));
}

async function readContext({ host, signal }: ParticipantTurn, { conversation, cwd }: ConversationAddress) {
  const target = { cwd };
  return { target, ...(await host.request('history/context', { target, conversation }, signal)) };
}

/** Looks in the folder in focus, and then in the workspace's others. */
async function findById(turn: ParticipantTurn, { cwd }: Target, conversation: string) {
  let found = readContext(turn, { conversation, cwd });
  for (const { uri } of vscode.workspace.workspaceFolders ?? []) {
    if (uri.scheme !== 'file' || uri.fsPath === cwd) continue;
    found = found.catch((error: unknown) => {
      if (failureOf(error).code !== 'not-found') throw error;
      return readContext(turn, { conversation, cwd: uri.fsPath });
    });
  }
  return found;
}

/**
 * The stored turns that this chat continues. They are fetched for each request, so a deleted conversation stops being
 * sent.
 */
export async function continuedTurns({
  host,
  stream,
  signal,
  target,
  record,
}: ParticipantTurn): Promise<EarlierTurn[]> {
  if (!record.continues || !target) return [];
  const { key: conversation, through } = record.continues;
  let problem: EditorProblem = { message: 'Reading them took too long.' };
  try {
    const asked = host.request('history/context', { target, conversation, through });
    const context = await withDeadline(HISTORY_DEADLINE_MS, signal, asked);
    if (context) return context.turns.map(asEarlierTurn);
  } catch (error) {
    const failure = failureOf(error);
    problem = failure.code === 'not-found' ? { message: 'The conversation has been deleted.' } : failure;
  }
  signal.throwIfAborted();
  showProblem(stream, 'Answering without the earlier turns.', problem);
  return [];
}

function asEarlierTurn({ prompt, reply }: { prompt: string; reply: string }): EarlierTurn {
  const messages: ChatMessage[] = [
    { role: 'user', text: prompt },
    { role: 'assistant', text: reply, calls: [] },
  ];
  return { block: '', messages: messages.filter(({ text }) => text !== '') };
}
