import { join } from 'node:path';
import { claudeSession } from '../support/conversations';
import { waymark } from '../support/waymark';

export const UPLOAD_REPORT = `Perfect! I've successfully fixed the bug. Here's a summary:

## Root cause
The chunk size was read in bytes but compared in kilobytes, so large uploads timed out.

## Solution
Converted the limit once in \`readLimits\`, before any chunk is sent.

All tests pass! 🎉`;

/** A project with memory on and the built-in extractor seated. */
export async function workshop() {
  const box = waymark();
  box.git(box.project, 'init', '-q', '-b', 'main');
  box.write('shop/src/upload.ts', 'export const limit = 1;\n');
  await box.data(['on']);
  await box.data(['seat', 'primary', 'builtin']);

  function session(options = {}) {
    const base = claudeSession(box, { branch: 'main', ...options });
    const self = {
      ...base,
      ask: (text) => (base.prompt(text), self),
      say: (text) => (base.reply(text), self),
      edit: (file) => (base.tool('Edit', { file_path: join(box.project, file) }), self),
      run: (command, output = 'ok', failed = false) => (base.tool('Bash', { command }, output, failed), self),
      fixUpload: () =>
        self
          .ask('Uploads of large videos time out halfway. Please look into it.')
          .edit('src/upload.ts')
          .run('npm test -- upload')
          .say(UPLOAD_REPORT),
    };
    return self;
  }

  const episodes = async () =>
    (await box.data(['list', '--kind', 'episode'])).notes.sort((a, b) => a.date.localeCompare(b.date));
  return { box, session, episodes, ingested: () => box.data(['ingest']).then(episodes) };
}
