import { createHash, randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { ChatMessage, DeliveredNoteRef } from '../../sidecar/protocol/chat';
import type { Failure } from '../../sidecar/protocol/errors';
import type { Chip } from '../../sidecar/protocol/walks';

const KEPT_CONVERSATIONS = 20;

/**
 * The id of the conversation that a chat's first message begins. A retried or edited first message comes with no
 * history, like that of a new chat. Only the tool token, which stands for the chat, is the same, so it is hashed whole.
 */
export function conversationIdFor({ toolInvocationToken }: vscode.ChatRequest): string {
  const values: string[] = [];
  JSON.stringify(toolInvocationToken, function (this: Record<string, unknown>, key, value: unknown) {
    // A URI's own JSON holds cached fields, which come and go.
    const plain = this[key] instanceof vscode.Uri ? this[key].toString() : value;
    if (typeof plain === 'string') values.push(plain);
    return plain;
  });
  return values.length === 0 ? randomUUID() : createHash('sha256').update(values.join('\n')).digest('hex').slice(0, 32);
}

/** In-memory state of one chat, beyond what the editor's history holds. */
export class ChatSession {
  /** Each turn's exact messages, by turn id, so that later requests keep a cacheable prefix. */
  readonly sentMessages = new Map<string, ChatMessage[]>();
  /**
   * The notes that recall has delivered, by id. Recall sends each only once, so a retried turn or a late answer needs
   * this copy.
   */
  readonly deliveredNotes = new Map<string, DeliveredNoteRef>();
  /** Walk results that have not been shown yet. */
  unseenChips: Chip[] = [];
  walkFailure?: Failure;
  onWalkResult?: () => void;
  /** Follow-ups suggested by the last slash command. */
  followups: vscode.ChatFollowup[] = [];

  constructor(readonly id: string) {}
}

/** The most recently used chat sessions. */
export class ChatSessions {
  private readonly recent = new Map<string, ChatSession>();

  find(id: string): ChatSession | undefined {
    return this.recent.get(id);
  }

  open(id: string): ChatSession {
    const conversation = this.recent.get(id) ?? new ChatSession(id);
    this.recent.delete(id);
    this.recent.set(id, conversation);
    for (const old of [...this.recent.keys()].slice(0, -KEPT_CONVERSATIONS)) this.recent.delete(old);
    return conversation;
  }
}
