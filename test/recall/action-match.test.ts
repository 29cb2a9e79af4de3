import { expect, test } from 'vitest';
import { ADAPTERS } from '../../sidecar/adapters';
import { toolActionOf } from '../../sidecar/agents/hooks/tool-action';
import { commandsIn, isFormOf, namedCommands } from '../../sidecar/recall/actions/command-match';
import { errorMatcher, quotedErrors } from '../../sidecar/recall/actions/error-match';

test.each([
  ['npm test', 'cd api && CI=1 npm run test -- billing 2>&1 | tail -5', true],
  ['npm run test', 'npm run test:e2e', false],
  ['npm test', 'git commit -m "fix it; npm test passes"', false],
  ['npm test', "cat > notes.md <<'EOF'\nnpm test\nEOF", false],
  ['npm test', "cat > notes.md <<'EOF'\nwords\nEOF\nnpm test", true],
  ['npm test', 'echo npm test', false],
  ['npm test', '(cd api; npm test)', true],
  ['pytest <file>', 'uv run python -m pytest tests/test_tax.py', true],
  ['git push --force', 'git -C api push origin main --force', true],
  ['git push --force', 'git push origin main', false],
  ['./scripts/seed.sh', 'sudo /srv/shop/scripts/seed.sh --all', true],
  ['scripts/seed.sh', 'bash scripts/seed.sh', true],
  ['cd api && make', 'cd web', false],
  ['psql', 'cat dump.sql | psql shop', true],
  ['npm install', 'npm help install', false],
  ['git tag', 'git log -1 tag', false],
  ['pnpm build', 'pnpm --filter api build', true],
])('a note on `%s`, and the line `%s`: %s', (named, line, meets) => {
  const isRun = (wanted) => commandsIn(line).some((command) => isFormOf(command, wanted));
  expect(namedCommands(named).some(isRun)).toBe(meets);
});

test.each([
  ['On "bash: line 1: seedctl: command not found", enter the shell.', 'zsh:4: command not found: seedctl', true],
  ['On "seedctl: command not found", enter the shell.', 'sh: 1: lintctl: command not found', false],
  ['ECONNREFUSED means that the database is down.', 'Error: connect \x1b[31mECONNREFUSED\x1b[0m 127.0.0.1:5432', true],
  ['"Error: cannot open /home/a/shop/db.lock" needs a restart.', 'Error: cannot open /srv/b/db.lock', true],
  ['"Error: cannot open db.lock" needs a restart.', 'Error: cannot parse\nopen db.lock', false],
  ['Say "an error" and never "a fault".', 'an error happened', false],
  ['Set EDITOR, and follow ISO8601 and ES2022.', 'error: EDITOR is not ISO8601 or ES2022', false],
])('the note %s, and the output %j: %s', (note, output, meets) => {
  expect(quotedErrors(note).some(errorMatcher(output))).toBe(meets);
});

test("each agent's tools are read as commands, edits and failures", () => {
  const read = (tool_name, tool_input, more = {}) =>
    Object.values(ADAPTERS)
      .map(({ hooks }) => toolActionOf({ tool_name, tool_input, ...more }, '/shop', hooks.tools))
      .find(Boolean);
  const patch = '*** Begin Patch\n*** Update File: a.ts\n*** Move to: b.ts\n+*** Add File: c.ts\n*** End Patch';
  expect(read('apply_patch', { command: patch })).toEqual({ files: ['/shop/a.ts', '/shop/b.ts'] });
  expect(read('Edit', { command: '', file_path: '/shop/a.ts', notebook_path: '' })).toEqual({ files: ['/shop/a.ts'] });
  expect(read('multi_replace_string_in_file', { replacements: [{ filePath: 'a.ts' }] })?.files).toEqual(['/shop/a.ts']);
  expect(read('Read', { file_path: '/shop/a.ts' })).toBeUndefined();
  expect(read('Bash', null)).toBeUndefined();

  const failed = (command, tool_response) => read('Bash', { command }, { tool_response })?.errorOutput !== undefined;
  const missing = 'seedctl: command not found';
  expect(failed('seedctl', missing)).toBe(true);
  expect(failed('cat setup.md', missing)).toBe(false);
  expect(failed('node report.js', { stdout: missing })).toBe(false);
  expect(failed('seedctl 2>&1 | tail', { stdout: missing })).toBe(true);
  expect(failed('seedctl', { llmContent: `Output: ${missing}\nExit Code: 127` })).toBe(true);
});
