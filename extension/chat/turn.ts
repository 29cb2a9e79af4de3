import type * as vscode from 'vscode';
import type { Target } from '../../sidecar/protocol/table';
import type { Host } from '../host';
import type { Conversation } from './conversations';
import type { PastTurn, TurnRecord } from './record';

/** One request to the participant, with all that answering it needs. */
export interface Turn {
  host: Host;
  request: vscode.ChatRequest;
  /** What the person typed, less the name that follows `/instruction`. */
  prompt: string;
  stream: vscode.ChatResponseStream;
  token: vscode.CancellationToken;
  signal: AbortSignal;
  conversation: Conversation;
  /** Undefined in an empty window and in an untrusted workspace, where there is no memory. */
  target?: Target;
  past: PastTurn[];
  /** Filled in as the turn goes, and returned to the editor however it ends. */
  record: TurnRecord;
}
