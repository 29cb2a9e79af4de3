import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { commandLink, writeNotice } from '../notices';
import type { ParticipantTurn } from '../participant-turn';
import { unlessAborted } from '../cancellation';

const ANSWER = 'waymark.chat.answer';

/** Shows a proposal in Markdown. Resolves to whether the user pressed the button labelled `action`. */
export type Confirm = (proposal: string, action: string) => Promise<boolean>;

/** Asks in the answer itself, where a long change can be read in full. Cancelling the turn declines. */
export class Confirmations implements vscode.Disposable {
  private readonly waiting = new Map<unknown, (agreed: boolean) => void>();
  private readonly command = vscode.commands.registerCommand(ANSWER, (id: unknown, agreed: unknown) => {
    const settle = this.waiting.get(id);
    if (settle) settle(agreed === true);
    else vscode.window.setStatusBarMessage('Waymark is no longer waiting for that answer.', 4000);
  });

  forTurn({ stream, signal }: ParticipantTurn): Confirm {
    return async (proposal, action) => {
      const id = randomUUID();
      const answered = new Promise<boolean>((resolve) => this.waiting.set(id, resolve));
      writeNotice(stream, proposal);
      stream.button({ command: ANSWER, title: action, arguments: [id, true] });
      writeNotice(stream, commandLink('Skip', 'Go on without it', ANSWER, id, false), ANSWER);
      stream.progress('Waiting for your answer…');
      const agreed = await unlessAborted(signal, answered);
      this.waiting.delete(id);
      signal.throwIfAborted();
      if (!agreed) writeNotice(stream, '$(circle-slash) Skipped');
      return agreed === true;
    };
  }

  dispose(): void {
    this.command.dispose();
  }
}
