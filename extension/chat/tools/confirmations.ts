import * as vscode from 'vscode';
import { writeNotice } from '../notices';
import type { ParticipantTurn } from '../participant-turn';

/**
 * The tools that do nothing but ask. The manifest takes them out of the editor's "always allow". There are two, so that
 * in an editor that still offers it, allowing every edit allows no command.
 */
const QUESTIONS = {
  Apply: { tool: 'waymark_confirm_edit', title: 'Apply this edit?', message: 'The file changes as shown above.' },
  Run: { tool: 'waymark_confirm_run', title: 'Run this?', message: 'It runs as shown above, with your rights.' },
};
const ALLOWED = 'Allowed.';

/** Shows a proposal in Markdown. Resolves to whether the user allowed it. */
export type Confirm = (proposal: string, action: keyof typeof QUESTIONS) => Promise<boolean>;

export function registerConfirmationTools(): vscode.Disposable[] {
  return Object.values(QUESTIONS).map(({ tool, ...confirmationMessages }) =>
    vscode.lm.registerTool(tool, {
      prepareInvocation: () => ({ invocationMessage: 'Asked you first', confirmationMessages }),
      // The editor gets this far only if the user allows it.
      invoke: () => new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(ALLOWED)]),
    }),
  );
}

/**
 * Asks in the answer itself, where a long change can be read in full. A button in an answer stays for ever, so this
 * asks through a tool, whose buttons the editor takes away once one is pressed. Cancelling the turn declines.
 */
export function confirmIn({ request: { toolInvocationToken }, stream, token, signal }: ParticipantTurn): Confirm {
  return async (proposal, action) => {
    writeNotice(stream, proposal);
    const { content } = await vscode.lm.invokeTool(QUESTIONS[action].tool, { input: {}, toolInvocationToken }, token);
    signal.throwIfAborted();
    const agreed = content.some((part) => part instanceof vscode.LanguageModelTextPart && part.value === ALLOWED);
    if (!agreed) writeNotice(stream, '$(circle-slash) Skipped');
    return agreed;
  };
}
