import * as vscode from 'vscode';
import type { Failure } from '../../sidecar/protocol/errors';
import type { Scope } from '../../sidecar/protocol/method-schema';
import { advise, CHANGE_CAP, CHOOSE_DISTILLER, TURN_ON, type FixButton } from '../../webview/shared/fixes';
import { markdownCommandLink, plainMarkdown } from '../plain-text';
import type { EditorProblem } from '../../webview/shared/messages';
import { buttonCommand } from '../fix-button';

const SHOW_NOTE = 'waymark.showNote';

export interface NoteAddress {
  name: string;
  scope?: Scope;
  cwd?: string;
}

/**
 * Writes a paragraph from Waymark itself. Untrusted text in it must already be escaped. Marking it as trusted enables
 * the one command link, and stops the editor from merging it with the model's text, where an unclosed code fence could
 * hide it.
 */
export function writeNotice(stream: vscode.ChatResponseStream, markdown: string, linkedCommand = SHOW_NOTE): void {
  const paragraph = new vscode.MarkdownString(`\n\n${markdown}\n\n`, true);
  paragraph.isTrusted = { enabledCommands: [linkedCommand] };
  stream.markdown(paragraph);
}

/** Escapes Markdown and `$(icon)` syntax. The editor parses icons after it has removed Markdown's escapes. */
export function escapeText(text: string): string {
  return plainMarkdown(text.replaceAll('$(', '$\u200b('));
}

export function commandLink(label: string, tooltip: string, command: string, ...args: unknown[]): string {
  return markdownCommandLink(escapeText(label), tooltip, command, ...args);
}

export function noteLink({ name, scope, cwd }: NoteAddress, label = name): string {
  return commandLink(label, 'Open this note', SHOW_NOTE, { name, scope, cwd });
}

/** A fenced code block. Control and bidirectional characters are escaped, since they could hide or reorder text. */
export function codeBlock(text: string, language: string): string {
  const visible = text.replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, (mark) => `\\u{${mark.charCodeAt(0).toString(16)}}`);
  const longest = (visible.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${visible}\n${fence}`;
}

const openPanel = (label: string): FixButton => ({ label, command: 'waymark.openPanel' });

export const CHECK_MODEL = openPanel('Check the Model');

/** Where to send the user when a walk's failure carries no fix. */
const WALK_BUTTONS: Partial<Record<Failure['code'], FixButton>> = {
  'memory-off': TURN_ON,
  'cap-reached': CHANGE_CAP,
  'model-login': openPanel('Check the Model’s Key'),
  'model-network': CHECK_MODEL,
  'model-context': CHECK_MODEL,
  'no-seat': CHOOSE_DISTILLER,
  'no-window': CHOOSE_DISTILLER,
  'not-found': CHOOSE_DISTILLER,
  'model-quota': CHOOSE_DISTILLER,
  'model-timeout': CHOOSE_DISTILLER,
  'model-server': CHOOSE_DISTILLER,
  'model-rejected': CHOOSE_DISTILLER,
  'bad-model-output': CHOOSE_DISTILLER,
};

/** Writes a warning under a bold `heading`, with the button that fixes it, or else `fallback`. */
export function showProblem(
  stream: vscode.ChatResponseStream,
  heading: string,
  problem: EditorProblem,
  fallback?: FixButton,
): void {
  const { message, button = fallback } = advise(problem);
  writeNotice(stream, `$(warning) **${heading}** ${escapeText(message)}`);
  if (button) stream.button(buttonCommand(button));
}

/** Says why a conversation was not filed. It always offers a button. */
export function showWalkFailure(stream: vscode.ChatResponseStream, { code, message, fix }: Failure): void {
  showProblem(stream, 'Not filed into memory.', { message, fix }, WALK_BUTTONS[code] ?? openPanel('Open Waymark'));
}
