import { unescape } from 'node:querystring';
import * as vscode from 'vscode';
import type { ChatMessage } from '../../sidecar/protocol/chat';
import type { ConversationInfo } from '../../sidecar/protocol/conversations';
import { failureOf } from '../../sidecar/protocol/errors';
import { SOURCE_NAMES } from '../../sidecar/protocol/kinds';
import type { Target } from '../../sidecar/protocol/method-schema';
import { plural } from '../../sidecar/wording/format';
import type { EditorProblem } from '../../webview/shared/messages';
import { truncate, type EarlierTurn } from './context-window';
import { commandLink, escapeText, writeNotice, showProblem } from './notices';
import type { ParticipantTurn } from './participant-turn';
import { withDeadline } from './cancellation';

const OPEN_CONVERSATION = 'waymark.openConversation';
const OFFERED_CONVERSATIONS = 5;
const RECAP_CHARS = 300;
const HISTORY_DEADLINE_MS = 10_000;

/** `/continue ID` resumes a stored conversation in this chat, whichever agent it began in. */
export async function continueConversation(turn: ParticipantTurn, inFocus: Target, name: string): Promise<void> {
  const { host, stream, signal, record, conversation: chat } = turn;
  if (name === '') {
    const { conversations } = await host.request('history/list', { target: inFocus }, signal);
    const latest = conversations.filter((one) => !one.private && one.id !== chat.id).slice(0, OFFERED_CONVERSATIONS);
    writeNotice(
      stream,
      latest.length > 0 ? 'Choose one below, or any in the History view.' : 'There is none to continue.',
    );
    chat.followups = latest.map((one) => ({
      command: 'continue',
      prompt: continueArgument(one),
      label: `Continue “${one.title}”`,
    }));
    return;
  }
  const { target, conversation, through, turns } = await findConversation(turn, inFocus, name);
  const { id, key, title, source } = conversation;
  Object.assign(record, { conversation: id, cwd: target.cwd, continues: { key, through } });

  const link = commandLink(title, 'Open this conversation', OPEN_CONVERSATION, { conversation: key, ...target });
  writeNotice(
    stream,
    `$(history) Continuing ${link}: ${plural(turns.length, 'turn')} from ${escapeText(SOURCE_NAMES[source])}.`,
    OPEN_CONVERSATION,
  );
  const { prompt = '', reply = '' } = turns.at(-1) ?? {};
  const quoted = (speaker: string, text: string) =>
    text === '' ? [] : `> **${speaker}:** ${escapeText(truncate(text, RECAP_CHARS).replace(/\s+/g, ' '))}`;
  writeNotice(stream, [quoted('You', prompt), quoted('Assistant', reply)].flat().join('\n>\n'));
}

/**
 * The argument for `/continue`. The editor titles a chat by its first message, so the title comes first, without the
 * characters that start a mention or a command.
 */
export function continueArgument({ id, key, source, title }: ConversationInfo): string {
  // A plain transcript's id need not be unique.
  return `${title.replace(/[#@/\\]+/g, ' ')} [${encodeURIComponent(source === 'plain' ? key : id)}]`;
}

function parseContinueArgument(text: string): string {
  const marked = /\[([^\s[]+)\]$/.exec(text)?.[1];
  return marked === undefined ? text : unescape(marked);
}

/** Looks in the folder in focus, and then in the workspace's others. */
async function findConversation({ host, signal }: ParticipantTurn, inFocus: Target, name: string) {
  const ask = async (target: Target) => ({
    target,
    ...(await host.request('history/context', { target, conversation: parseContinueArgument(name) }, signal)),
  });
  let found = ask(inFocus);
  for (const { uri } of vscode.workspace.workspaceFolders ?? []) {
    if (uri.scheme !== 'file' || uri.fsPath === inFocus.cwd) continue;
    found = found.catch((error: unknown) => {
      if (failureOf(error).code !== 'not-found') throw error;
      return ask({ cwd: uri.fsPath });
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
