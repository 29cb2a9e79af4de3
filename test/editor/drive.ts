import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright-core';

const SCREENSHOTS = join('.build', 'screenshots');
const FRAME_TIMEOUT_MS = 60_000;
const PICK_TIMEOUT_MS = 15_000;
const THEMES = {
  dark: { name: 'Dark Modern', className: 'vs-dark' },
  light: { name: 'Light Modern', className: 'vs' },
  contrast: { name: 'Dark High Contrast', className: 'hc-black' },
};

/** What a person does in one window. The selectors are the workbench's internals, so they are all kept here. */
export function drive(page: Page) {
  const input = page.locator('.quick-input-box input');
  const rows = page.locator('.quick-input-list .monaco-list-row');

  /** Chooses a row of the open quick pick. */
  const pick = (text: string | RegExp) => rows.filter({ hasText: text }).first().click();

  /** A view that is still opening can take the focus and close the quick pick, so it is then opened again. */
  async function open(typed: string, row: string, tries = 3) {
    try {
      await page.locator('.part.statusbar').focus();
      await page.keyboard.press('F1');
      await input.fill(typed, { timeout: PICK_TIMEOUT_MS });
      await rows.filter({ hasText: row }).first().click({ timeout: PICK_TIMEOUT_MS });
    } catch (error) {
      if (tries === 1) throw error;
      await open(typed, row, tries - 1);
    }
  }

  return {
    page,
    pill: page.locator('[id="waymark.waymark.pill"]'),
    rows,
    /** The lines, the code lens and the hover of the open text editor. */
    lines: page.locator('.part.editor .view-lines'),
    lens: page.locator('.part.editor .codelens-decoration'),
    hover: page.locator('.monaco-hover:visible'),
    stepsTicked: page.locator('.getting-started-step .codicon.complete'),
    pick,

    /** Runs a command by its title, such as "Waymark: Turn Memory On". */
    palette: (title: string) => open(`>${title}`, title),
    openFile: (name: string) => open(name, name),

    /** Types into the input box or quick pick that shows `prompt`, and presses Enter unless told not to. */
    async answer(prompt: string, text: string, { submit = true } = {}) {
      await page.locator('.quick-input-widget').filter({ hasText: prompt }).waitFor();
      await input.fill(text);
      if (submit) await input.press('Enter');
    },

    /** Clicks again where the pointer is, as the second half of a double click. */
    async secondClick() {
      await page.mouse.down({ clickCount: 2 });
      await page.mouse.up({ clickCount: 2 });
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
      await open('>Preferences: Color Theme', 'Preferences: Color Theme');
      await page.getByPlaceholder(/Select Color Theme/).fill(THEMES[theme].name);
      await pick(THEMES[theme].name);
      await page.locator(`.monaco-workbench.${THEMES[theme].className}`).waitFor();
    },

    /** How many milliseconds each running extension took to load and activate, by the workbench's own clock. */
    async activationTimes(): Promise<[string, number][]> {
      await open('>Developer: Show Running Extensions', 'Show Running Extensions');
      const listed = page.locator('.runtime-extensions-editor .monaco-list-row');
      await listed.filter({ hasText: 'Waymark' }).waitFor();
      const texts = await listed.allInnerTexts();
      return texts.map((text) => [text.split('\n')[0], Number(/Activation: (\d+)ms/.exec(text)?.[1])]);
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
