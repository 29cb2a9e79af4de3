import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { scratchFolder } from './support/scratch';

test("npm start shows notes and a block, and leaves nothing in the person's home or temporary folder", async () => {
  const folder = scratchFolder();
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    TMPDIR: folder,
    WAYMARK_HOME: folder,
    CLAUDE_CONFIG_DIR: folder,
    CODEX_HOME: folder,
  };
  const { stdout } = await promisify(execFile)(process.execPath, ['examples/demo.mjs'], { env });
  expect(stdout).toMatch(/<waymark-memory>\n.*\n- grace-period.*14 days/s);
  expect(stdout).toMatch(/landing page"\n\(nothing\)/);
  expect(stdout).toContain('code --install-extension');
  expect(readdirSync(folder)).toEqual([]);
});
