import type { Agent, RuleFile } from './kinds';
import type { SeatAgent } from './seat-agents';

/** A part of a model's definition that a person can be asked to correct. */
export type ModelField = 'name' | 'key' | 'keyCommand' | 'address' | 'modelId' | 'context' | 'prices';

/**
 * What the person can do about a failure or a warning. The sidecar never names a command in a message:
 * `wording/fixes.ts` words a fix for the terminal, and `webview/shared/fixes.ts` makes it a button in the editor.
 */
export type Fix =
  | { action: 'turn-on' }
  | { action: 'run-doctor' }
  | { action: 'show-log'; path: string }
  | { action: 'change-setting'; setting: string; value?: string; scope?: 'project' }
  // Models and runs
  // `agents` are those whose program was found.
  | { action: 'choose-distiller'; seat?: 'primary' | 'secondary'; agents?: SeatAgent[] }
  | { action: 'log-in'; agent: SeatAgent }
  | { action: 'update-agent'; agent: SeatAgent }
  | { action: 'add-model' }
  // `adding` says that the model was being added, so there is no saved one to edit.
  | { action: 'edit-model'; model: string; field?: ModelField; adding?: true }
  | { action: 'test-model'; model: string }
  | { action: 'show-usage' }
  | { action: 'ingest' }
  | { action: 'ingest-file'; path: string }
  | { action: 'ingest-missed' }
  | { action: 'extract' }
  | { action: 'stop-run' }
  // `raise` is the part of its budget that stopped it.
  | { action: 'continue-run'; raise?: 'budgetUsd' | 'budgetRequests' }
  // Notes and recall
  | { action: 'list-notes'; all?: boolean }
  | { action: 'review-suggestion'; note: string }
  | { action: 'review-rules' }
  | { action: 'update-rule-file'; file: RuleFile }
  | { action: 'forget-note'; note: string }
  | { action: 'remember-for-user' }
  | { action: 'export-notes'; all?: boolean }
  | { action: 'undo-clean-up' }
  | { action: 'list-recalls' }
  | { action: 'use-local-embedder'; fromFolder?: boolean }
  | { action: 'choose-embedder' }
  | { action: 'list-instructions' }
  // Projects, agents and conversations
  | { action: 'list-projects' }
  | { action: 'link-project'; to?: string }
  | { action: 'link-with-notes'; to: string }
  | { action: 'show-history-folders' }
  // `others` are further agents that need the same.
  | { action: 'connect-agent'; agent: Agent; others?: Agent[] }
  | { action: 'list-conversations' }
  | { action: 'unmark-private'; conversation?: string }
  | { action: 'list-checkpoints' }
  | { action: 'undo-restore'; checkpoint: string }
  // Sync and teams
  | { action: 'set-up-sync'; withoutMemory?: boolean }
  // Repeat the request with `yes`, once the person has agreed to its message.
  | { action: 'consent-to-sync' }
  | { action: 'edit-connection-string' }
  | { action: 'sync-now' }
  | { action: 'list-server-projects' }
  | { action: 'match-project' }
  | { action: 'join-team' }
  | { action: 'leave-team' }
  | { action: 'list-shared-notes' };
