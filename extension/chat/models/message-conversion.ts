import * as vscode from 'vscode';
import type { ChatMessage } from '../../../sidecar/protocol/chat';

/** Converts between the editor's messages and the protocol's. */

export function toEditorMessages(messages: ChatMessage[]): vscode.LanguageModelChatMessage[] {
  return messages.map((message) => {
    const said = new vscode.LanguageModelTextPart(message.text);
    if (message.role === 'tool') {
      return vscode.LanguageModelChatMessage.User([new vscode.LanguageModelToolResultPart(message.call, [said])]);
    }
    if (message.role !== 'assistant') return vscode.LanguageModelChatMessage.User([said]);
    const calls = message.calls.map(({ id, name, input }) => new vscode.LanguageModelToolCallPart(id, name, input));
    return vscode.LanguageModelChatMessage.Assistant([...(message.text ? [said] : []), ...calls]);
  });
}

/** The stable API names two roles. The editor's own agent also sends instructions, under a third. */
const ROLES: Partial<Record<number, 'user' | 'assistant'>> = { 1: 'user', 2: 'assistant' };

export function fromEditorMessage({ role, content }: vscode.LanguageModelChatRequestMessage): ChatMessage[] {
  const text = textOf(content);
  const speaker = ROLES[role] ?? 'system';
  if (speaker === 'assistant') {
    const calls = content
      .filter((part) => part instanceof vscode.LanguageModelToolCallPart)
      .map(({ callId, name, input }) => ({ id: callId, name, input: { ...input } }));
    return text || calls.length > 0 ? [{ role: speaker, text, calls }] : [];
  }
  const results = content
    .filter((part) => part instanceof vscode.LanguageModelToolResultPart)
    .map((part): ChatMessage => ({ role: 'tool', call: part.callId, text: textOf(part.content) }));
  return text ? [...results, { role: speaker, text }] : results;
}

/** Joins the text parts. Images and other data are left out. */
export function textOf(parts: readonly unknown[]): string {
  return parts
    .map((part) => {
      if (part instanceof vscode.LanguageModelTextPart) return part.value;
      return part instanceof vscode.LanguageModelPromptTsxPart ? textOfTree(part.value) : '';
    })
    .join('');
}

/** Copilot's tools answer with a rendered prompt: a tree whose leaves hold text. */
function textOfTree(node: unknown): string {
  if (typeof node !== 'object' || node === null) return '';
  if ('text' in node && typeof node.text === 'string') {
    return 'lineBreakBefore' in node && node.lineBreakBefore === true ? `\n${node.text}` : node.text;
  }
  if ('node' in node) return textOfTree(node.node);
  return 'children' in node && Array.isArray(node.children) ? node.children.map(textOfTree).join('') : '';
}
