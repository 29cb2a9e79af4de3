import type { ChatFollowup } from 'vscode';
import type { ChatMessage, DeliveredNoteRef } from '../../sidecar/protocol/chat';
import type { Failure } from '../../sidecar/protocol/errors';
import type { Chip } from '../../sidecar/protocol/walks';

const KEPT_CONVERSATIONS = 20;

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
  followups: ChatFollowup[] = [];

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
