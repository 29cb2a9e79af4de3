import * as vscode from 'vscode';
import * as z from 'zod/mini';
import type { ConversationInfo } from '../../sidecar/protocol/conversations';
import { WaymarkError } from '../../sidecar/protocol/errors';
import { LONGEST_TITLE_CHARS, type Deletion } from '../../sidecar/protocol/history';
import { SOURCE_NAMES } from '../../sidecar/protocol/kinds';
import { plural } from '../../sidecar/wording/format';
import { describeHandoff } from '../../sidecar/wording/handoff';
import { describePrivacy } from '../../sidecar/wording/privacy';
import { requireTarget, type Commands, type ExtensionParts } from '../commands/registration';
import { answerOrCancel, askText, confirm, validateRequired, notify, notifyProblem } from '../commands/dialogs';
import { plainLabel } from '../plain-text';
import { continueAsText, continueWithParticipant } from './continue-elsewhere';
import type { ConversationTabs } from './conversation-tabs';

const NAMES_LISTED = 12;

const Argument = z.partial(
  z.object({
    conversation: z.string(),
    cwd: z.string(),
    message: z.string(),
    turn: z.number(),
    preserveFocus: z.boolean(),
    preview: z.boolean(),
    /** Set by the context menu of the list. */
    webviewSection: z.string(),
  }),
);

export function conversationCommands(
  { host, chat, memoryView, documents }: ExtensionParts,
  tabs: ConversationTabs,
): Commands {
  /** The conversation that a command was given, else that of the active tab, else one that the user picks. */
  async function resolveConversation(argument: unknown, title: string, active = tabs.active() ?? null) {
    const given = Argument.safeParse(argument).data ?? {};
    const { conversation: name, cwd = requireTarget(host).cwd } = given.conversation ? given : (active ?? given);
    const target = { cwd };
    const { conversations = [] } = await host.request('history/watch', { target });
    const info = name === undefined ? await pick(conversations, title) : findConversation(conversations, name);
    return { ...given, info, target, place: { conversation: info.key, cwd }, conversation: info.key };
  }

  return {
    showHistory: () => vscode.commands.executeCommand('waymark.history.focus'),

    /** A link to a message opens a preview, unless it says otherwise. */
    async openConversation(argument) {
      const opened = await resolveConversation(argument, 'Open a conversation', null);
      const { info, place, message, preserveFocus, preview = message !== undefined } = opened;
      tabs.open(info.title, { ...place, message, preview }, preserveFocus);
    },

    async keepConversationOpen(argument) {
      tabs.keep((await resolveConversation(argument, 'Keep a conversation open')).place);
    },

    async markPrivate(argument) {
      const { info, target, conversation, place } = await resolveConversation(argument, 'Mark a conversation private');
      const { pending = [] } = await host.request('history/private', { target, conversation, private: true });
      for (const erasure of pending) notifyProblem(erasure);
      notify(describePrivacy(info.title, true), { label: 'Undo', command: 'waymark.unmarkPrivate', argument: place });
    },

    async unmarkPrivate(argument) {
      const { info, target, conversation } = await resolveConversation(argument, 'Unmark a private conversation');
      if (!info.private) throw new WaymarkError('bad-usage', `"${info.title}" is not private.`);
      await confirm(
        `Unmark "${info.title}" as private?`,
        'Its turns can then be sent to your distiller, found by your agents, and backed up if you sync.',
        'Unmark',
      );
      await host.request('history/private', { target, conversation, private: false });
    },

    async replayConversation(argument) {
      const { info, place, turn = 1 } = await resolveConversation(argument, 'Replay a conversation');
      tabs.open(info.title, { ...place, replay: turn });
    },

    /** With no conversation given or in the active tab, it shows the latest work on this branch. */
    async showHandoff(argument) {
      const given = Argument.safeParse(argument).data ?? {};
      const { conversation, cwd = requireTarget(host).cwd } = given.conversation ? given : (tabs.active() ?? given);
      const handoff = await host.request('history/handoff', { target: { cwd }, conversation });
      await documents.show(`Handoff: ${handoff.conversation.title}`, describeHandoff(handoff), {});
    },

    async renameConversation(argument) {
      const { info, target, conversation, webviewSection } = await resolveConversation(
        argument,
        'Rename a conversation',
      );
      if (webviewSection !== undefined) return memoryView.rename(conversation);
      const title = await askText('Rename the conversation', 'Its new title', {
        value: info.title,
        validateInput: (text) =>
          text.length > LONGEST_TITLE_CHARS ? `Keep it to ${LONGEST_TITLE_CHARS} characters.` : validateRequired(text),
      });
      await host.request('history/rename', { target, conversation, title });
    },

    async cloneConversation(argument) {
      const { target, conversation, turn } = await resolveConversation(argument, 'Clone a conversation');
      const copy = await host.request('history/clone', { target, conversation, turn });
      if (await chat.hasParticipant()) await continueWithParticipant(copy, target);
      else tabs.open(copy.title, { conversation: copy.key, ...target });
    },

    async continueConversation(argument) {
      const { info, target } = await resolveConversation(argument, 'Continue a conversation');
      if (await chat.hasParticipant()) await continueWithParticipant(info, target);
      else await continueAsText(host, chat, info, target);
    },

    async deleteConversation(argument) {
      const { target, conversation, place } = await resolveConversation(argument, 'Delete a conversation');
      const forgetNotes = await askToDelete(
        await host.request('history/delete', { target, conversation, dryRun: true }),
      );
      const {
        forgotten,
        notes,
        pending = [],
      } = await host.request('history/delete', { target, conversation, forgetNotes });
      tabs.close(place);
      for (const erasure of pending) notifyProblem(erasure);
      if (forgotten) notify(`Deleted the conversation, and forgot ${plural(notes.length, 'note')}.`);
    },
  };
}

function findConversation(conversations: ConversationInfo[], name: string): ConversationInfo {
  const found = conversations.find(({ key }) => key === name) ?? conversations.find(({ id }) => id === name);
  if (found) return found;
  throw new WaymarkError('not-found', 'That conversation has been deleted.');
}

async function pick(conversations: ConversationInfo[], title: string): Promise<ConversationInfo> {
  if (conversations.length === 0) throw new WaymarkError('not-found', 'This project has no conversation yet.');
  const items = conversations.map((info) => ({
    label: plainLabel(info.title),
    description: `${SOURCE_NAMES[info.source]} · ${new Date(info.date).toLocaleDateString()}`,
    info,
  }));
  return (await answerOrCancel(vscode.window.showQuickPick(items, { title, matchOnDescription: true }))).info;
}

/** Confirms the deletion. Returns whether to forget the conversation's notes too. */
async function askToDelete({ conversation, notes, kept, sharedWith }: Deletion): Promise<boolean> {
  const listed = (names: string[]) =>
    names.slice(0, NAMES_LISTED).join(', ') + (names.length > NAMES_LISTED ? ', …' : '');
  const detail = [
    `Waymark erases its copy, its recall log and its backup for good, and will not import it again.${conversation.path ? ' The agent’s own file stays.' : ''}`,
    ...(sharedWith.length > 0 ? [`Some of its turns remain in: ${listed(sharedWith)}`] : []),
    ...(notes.length > 0 ? [`${plural(notes.length, 'note')} came only from it: ${listed(notes)}`] : []),
    ...(kept.length > 0 ? [`Notes that are pinned, edited or shared always stay: ${listed(kept)}`] : []),
  ].join('\n\n');
  const forget = 'Delete and Forget Notes';
  const buttons = notes.length > 0 ? ['Delete, Keep Notes', forget] : ['Delete'];
  const question = plainLabel(`Delete "${conversation.title}"?`);
  return (
    (await answerOrCancel(vscode.window.showWarningMessage(question, { modal: true, detail }, ...buttons))) === forget
  );
}
