import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright-core';

const SCREENSHOTS = join('.build', 'screenshots');
const FRAME_TIMEOUT_MS = 60_000;
const THEMES = {
  dark: { name: 'Default Dark Modern', className: 'vs-dark' },
  light: { name: 'Default Light Modern', className: 'vs' },
  contrast: { name: 'Default High Contrast', className: 'hc-black' },
};

/** What a person does in one window. The selectors are the workbench's internals, so they are all kept here. */
export function drive(page: Page, writeSettings: (settings: object) => unknown) {
  const input = page.locator('.quick-input-box input');
  const rows = page.locator('.quick-input-list .monaco-list-row');

  /** Chooses a row of the open quick pick. */
  const pick = (text: string | RegExp) => rows.filter({ hasText: text }).first().click();

  return {
    page,
    pill: page.locator('[id="waymark.waymark.pill"]'),
    rows,
    /** The lines, the code lens and the hover of the open text editor. */
    lines: page.locator('.part.editor .view-lines'),
    lens: page.locator('.part.editor .codelens-decoration'),
    hover: page.locator('.monaco-hover:visible'),
    pick,

    /** Runs a command by its title, such as "Waymark: Turn Memory On". */
    async palette(title: string) {
      await page.locator('.part.statusbar').focus();
      await page.keyboard.press('F1');
      await input.fill(`>${title}`);
      await pick(title);
    },

    async openFile(name: string) {
      await page.locator('.part.statusbar').focus();
      await page.keyboard.press('F1');
      await input.fill(name);
      await pick(name);
    },

    /** Types into the input box or quick pick that shows `prompt`, and presses Enter unless told not to. */
    async answer(prompt: string, text: string, { submit = true } = {}) {
      await page.locator('.quick-input-widget').filter({ hasText: prompt }).waitFor();
      await input.fill(text);
      if (submit) await input.press('Enter');
    },

    toast: (text: string | RegExp) => page.locator('.notification-toast').filter({ hasText: text }),
    dialog: page.locator('.monaco-dialog-box'),
    /** Presses a button of the modal dialog. */
    confirm: (name: string) => page.locator('.monaco-dialog-box').getByRole('button', { name, exact: true }).click(),

    /** The frame of the webview whose body has `data-view="name"`. */
    async view(name: string) {
      for (const deadline = Date.now() + FRAME_TIMEOUT_MS; Date.now() < deadline; await sleep(100)) {
        for (const frame of page.frames()) {
          if (
            await frame
              .locator(`body[data-view="${name}"]`)
              .count()
              .catch(() => 0)
          )
            return frame;
        }
      }
      throw new Error(`The ${name} view did not open.`);
    },

    async theme(theme: keyof typeof THEMES) {
      writeSettings({ 'workbench.colorTheme': THEMES[theme].name });
      await page.locator(`.monaco-workbench.${THEMES[theme].className}`).waitFor();
    },

    /** Drags the side bar's edge until it is this wide. */
    async sideBarWidth(pixels: number) {
      const { x, y, width, height } = await page.locator('.part.sidebar').boundingBox();
      await page.mouse.move(x + width, y + height / 2);
      await page.mouse.down();
      await page.mouse.move(x + pixels, y + height / 2, { steps: 4 });
      await page.mouse.up();
    },

    /** Saves `.build/screenshots/NAME.png`, of the window or of one part of it. */
    async screenshot(name: string, selector?: string) {
      mkdirSync(SCREENSHOTS, { recursive: true });
      await (selector ? page.locator(selector) : page).screenshot({ path: join(SCREENSHOTS, `${name}.png`) });
    },
  };
}
