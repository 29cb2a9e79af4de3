import { expect } from 'vitest';
import type { Workbench } from './workbench';

const PATIENCE = { timeout: 45_000 };

/** What a person does in the Chat view. The selectors are the workbench's internals. */
export function driveChat({ page, pick }: Workbench) {
  const input = page.locator('.interactive-input-part .interactive-input-editor .monaco-editor');
  const latest = page.locator('.interactive-response.chat-most-recent-response');
  // Newer editors show a question above the input box, and hide its copy in the answer.
  const choices = page.locator('.chat-confirmation-widget-buttons .monaco-text-button:visible');
  const finished = page.locator('.interactive-response.chat-most-recent-response:not(.chat-response-loading)');

  /** Waits for a question, or for the proposal that it is about. */
  const asked = (text: string | RegExp) =>
    latest.or(page.locator('.interactive-input-part')).getByText(text).filter({ visible: true }).first().waitFor();

  async function send(text: string) {
    await input.click();
    await page.keyboard.press('Control+A');
    await page.keyboard.insertText(text);
    await page.keyboard.press('Escape');
    await page.keyboard.press('Enter');
  }

  /** Waits for the answer to end, and gives its text. */
  async function answer(holding: string | RegExp) {
    await expect
      .poll(async () => (await finished.allInnerTexts()).join('').replaceAll('\u00a0', ' '), PATIENCE)
      .toMatch(holding);
    return finished.innerText();
  }

  return {
    latest,
    send,
    /** The visible part of what is in the input box. */
    typed: async () => (await input.innerText()).replaceAll('\u00a0', ' ').replaceAll('\n', ''),
    answer,
    ask: (text: string, holding: string | RegExp) => send(text).then(() => answer(holding)),
    followup: (text: string) => page.locator('.interactive-input-followups').getByText(text),
    button: (name: string) => latest.locator('.chat-command-button .monaco-button', { hasText: name }),
    /** The buttons of the questions that wait for an answer. */
    choices,
    asked,
    /** Answers the question that follows `proposal`. */
    async decide(proposal: string | RegExp, choice: 'Allow' | 'Skip' = 'Allow') {
      await asked(proposal);
      await choices.filter({ hasText: choice }).first().click();
    },
    /** Sends the chat's message with this text again, with more at its end. */
    async edit(text: string, added: string) {
      await page.locator('.interactive-request').getByText(text).click();
      await page.locator('.interactive-request .interactive-input-editor .monaco-editor.focused').waitFor();
      await page.keyboard.press('End');
      await page.keyboard.insertText(added);
      await page.keyboard.press('Enter');
    },
    link: (name: string) => latest.locator('a', { hasText: name }),
    /** The button shows only while the input is empty. */
    async cancel() {
      await input.click();
      await page.keyboard.press('Control+A');
      await page.keyboard.press('Backspace');
      await page
        .locator('.interactive-input-part')
        .getByRole('button', { name: /^Cancel/ })
        .click();
    },
    async fresh() {
      if ((await latest.count()) === 0) return;
      await page
        .locator('.part.auxiliarybar')
        .getByRole('button', { name: /^New Chat/ })
        .first()
        .click();
      await latest.waitFor({ state: 'detached' });
    },
    /** Drags the view's edge until it is this wide. */
    async widen(pixels: number) {
      const { x, y, width, height } = await page.locator('.part.auxiliarybar').boundingBox();
      await page.mouse.move(x, y + height / 2);
      await page.mouse.down();
      await page.mouse.move(x + width - pixels, y + height / 2, { steps: 4 });
      await page.mouse.up();
    },
    async attach(file: string) {
      await page
        .locator('.interactive-input-part')
        .getByRole('button', { name: /^Add Context/ })
        .click();
      await page.locator('.quick-input-box input').fill(file);
      await pick(file);
      await page
        .locator('.interactive-input-part .chat-attached-context-attachment:not(.implicit)', { hasText: file })
        .waitFor();
    },
    /** An open picker does not show a model that arrives later. */
    async pickModel(name: string) {
      const rows = page.locator('.action-widget .monaco-list-row');
      const listed = async () => {
        await page.keyboard.press('Escape');
        await page
          .locator('.interactive-input-part')
          .getByRole('button', { name: /^(?:Pick Model|Models\b)/ })
          .click();
        await rows.first().waitFor();
        // The list ignores the mouse until it has moved.
        await page.mouse.move(10, 10, { steps: 2 });
        const more = rows.filter({ hasText: 'Other Models' });
        if ((await rows.filter({ hasText: name }).count()) === 0 && (await more.count()) > 0) await more.click();
        return (await rows.allInnerTexts()).join();
      };
      await expect.poll(listed, PATIENCE).toContain(name);
      await rows.filter({ hasText: name }).first().click();
    },
  };
}
