import { expect, test } from 'vitest';
import { errorLine } from '../../sidecar/transcripts/error-line';

test.each([
  [
    'pytest',
    false,
    'Exit code 127\n\u001b[31mbash: pytest: command not found\u001b[0m',
    'bash: pytest: command not found',
  ],
  ['python a.py', false, 'Traceback:\n  File "a.py", line 1\nKeyError: \'id\'\n', "KeyError: 'id'"],
  ['npm test 2>&1 | tail -5', true, 'Tests  2 failed | 9 passed', 'Tests  2 failed | 9 passed'],
  ['npm test 2>&1 | tail -5', true, '11 pass\n0 fail\nhandles an error: ok', undefined],
  ['cat build.log | tail', true, '3 failed', undefined],
  ['npm test', true, 'Error: expected by this test', undefined],
  ['grep -r total .', false, 'Exit code 1', undefined],
])('%s, ok: %s', (command, ok, output, line) => {
  expect(errorLine(command, ok, output)).toBe(line);
});

test('the line is short, and holds no secret or private text', () => {
  const output = `<private>error: the merger is on Friday</private>\nerror: cannot reach postgres://app:h7Gq2LxPz9@db/x ${'and so on '.repeat(50)}`;
  const line = errorLine('make migrate', false, output);
  expect(line).toMatch(/^error: cannot reach postgres:/);
  expect(line).not.toContain('h7Gq2LxPz9');
  expect(line.length).toBeLessThanOrEqual(160);
});
