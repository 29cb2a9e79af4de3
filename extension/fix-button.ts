import type * as vscode from 'vscode';
import { WaymarkError } from '../sidecar/protocol/errors';
import { withFix } from '../sidecar/wording/fixes';
import type { FixButton } from '../webview/shared/fixes';

/** A fix's button in the form that chat buttons and code lenses take. */
export function buttonCommand({ label, command, argument }: FixButton): vscode.Command {
  return { title: label, command, arguments: argument ? [argument] : [] };
}

/** Puts the fix into an error's message, for an error that goes to a model or to the editor's own agent. */
export function withFixInMessage(error: unknown): unknown {
  return error instanceof WaymarkError ? new WaymarkError(error.code, withFix(error.message, error.fix)) : error;
}
