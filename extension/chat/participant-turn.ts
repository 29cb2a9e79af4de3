import type * as vscode from 'vscode';
import type { Target } from '../../sidecar/protocol/method-schema';
import type { Host } from '../host';
import type { ChatSession } from './chat-sessions';
import type { PastTurn, TurnRecord } from './turn-record';

/** One request to the chat participant, with everything needed to answer it. */
export interface ParticipantTurn {
  host: Host;
  request: vscode.ChatRequest;
  /** What the user typed, without the name that follows `/instruction`. */
  prompt: string;
  stream: vscode.ChatResponseStream;
  token: vscode.CancellationToken;
  signal: AbortSignal;
  conversation: ChatSession;
  /** Undefined in an empty window and in an untrusted workspace, where there is no memory. */
  target?: Target;
  past: PastTurn[];
  /** Filled in as the turn goes, and returned to the editor however it ends. */
  record: TurnRecord;
}
