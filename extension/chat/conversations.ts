import type { ChatFollowup } from 'vscode';
import type { ChatMessage, HandedNote } from '../../sidecar/protocol/chat';
import type { Failure } from '../../sidecar/protocol/errors';
import type { Chip } from '../../sidecar/protocol/walks';

const KEPT_CONVERSATIONS = 20;

/** What this window knows of a conversation beyond the editor's history. None of it is written to disk. */
export class Conversation {
  /** Each turn just as the model saw it, so that later requests begin with the same bytes. */
  readonly sent = new Map<string, ChatMessage[]>();
  /** The notes that recall has given, by id. It gives each once, even if that turn is retried or the answer is late. */
  readonly given = new Map<string, HandedNote>();
  /** What walks came to that the person has not been shown. */
  chips: Chip[] = [];
  refusal?: Failure;
  onNews?: () => void;
  /** What the last slash command proposes next. */
  offers: ChatFollowup[] = [];

  constructor(readonly id: string) {}
}

/** The conversations that were last spoken in. */
export class Conversations {
  private readonly recent = new Map<string, Conversation>();

  find(id: string): Conversation | undefined {
    return this.recent.get(id);
  }

  open(id: string): Conversation {
    const conversation = this.recent.get(id) ?? new Conversation(id);
    this.recent.delete(id);
    this.recent.set(id, conversation);
    for (const old of [...this.recent.keys()].slice(0, -KEPT_CONVERSATIONS)) this.recent.delete(old);
    return conversation;
  }
}
