import { expect, test } from 'vitest';
import { commandsIn as commandWords } from '../../sidecar/recall/actions/command-match';
import { withSlashedPaths } from '../../sidecar/text/windows-forms';
import { describeCall } from '../../sidecar/transcripts/tool-call';
import { commandsIn } from '../../sidecar/walker/builtin/commands';
import { changedFiles } from '../../sidecar/walker/episodes/changed-files';
import { checkOf, findCures } from '../../sidecar/walker/episodes/shell-commands';

const ran = (command, error?) => ({ name: 'shell', command, ok: error === undefined, error });

test.each([
  'Get-Content test\\cart.test.ts',
  'Get-ChildItem -Recurse tests | Select-Object -First 20',
  "Select-String -Path src\\*.ts -Pattern 'check'",
  '$lines = Get-Content build.gradle; $lines[10..40]',
  '(Get-Content cart.spec.ts)[0..20]',
  'Test-Path dist',
  'type build.log',
  'rg.exe test src',
  'node build\\tools\\migrate.js',
])('%s is no check', (command) => expect(checkOf(ran(command))).toBeUndefined());

test.each([
  ['Set-Location web; npm.cmd test; Write-Output done', 'npm.cmd test'],
  ['test-storybook --ci', 'test-storybook --ci'],
  ['$env:CI = "1"; .\\gradlew.bat test', '.\\gradlew.bat test'],
  ['& .venv\\Scripts\\python.exe -m pytest `\r\n  -q', '& .venv\\Scripts\\python.exe -m pytest -q'],
])('%s is a check', (line, command) => expect(checkOf(ran(line))).toEqual({ command, passed: true }));

test.each([
  ['npm.cmd run deploy', ['npm', 'deploy']],
  ['& "C:\\Program Files\\nodejs\\npm.cmd" publish', ['npm', 'publish']],
  ['python.exe .\\scripts\\seed.py --all', ['seed.py', '--all']],
  ['pytest .\\tests\\unit', ['pytest', 'tests/unit']],
])('%s meets the notes on its POSIX form', (line, words) => expect(commandWords(line)).toEqual([words]));

test('a variable that cures a command is kept in a form that PowerShell runs', () => {
  const calls = [ran('pnpm codegen', 'API_URL must be set'), ran('$env:API_URL="x"; pnpm codegen')];
  expect(findCures(calls)).toMatchObject([{ worked: '$env:API_URL="x"; pnpm codegen' }]);
});

test("a project's own commands are noted as they were run", () => {
  const messages = ['npm.cmd run lint', '.\\build.ps1'].map((command) => ({ call: ran(command) }));
  expect(commandsIn(messages, new Set()).map(({ body }) => body)).toEqual([
    'Lint the code with `npm.cmd run lint`.',
    'Build the project with `.\\build.ps1`.',
  ]);
});

test('files that were removed or restored by their Windows paths are not among those kept', () => {
  const wrote = { name: 'Write', wrote: true, paths: ['src/a.ts', 'src/b.ts', 'tmp/try.js'] };
  const calls = [wrote, ran('Remove-Item .\\tmp\\try.js'), ran('git restore src\\b.ts')];
  expect(changedFiles(calls, '')).toMatchObject({ kept: ['src/a.ts'], undone: ['src/b.ts'] });
});

test.each(['C:\\shop', 'c:\\Shop\\', '\\\\?\\C:\\shop'])('every spelling of a file in %s is one path', (cwd) => {
  const paths = ['C:\\shop\\src\\a.ts', 'c:/shop/src/a.ts', '/c/shop/src/a.ts', 'src\\a.ts', '.\\src\\a.ts'];
  expect(describeCall('Edit', { paths }, cwd).paths).toEqual(paths.map(() => 'src/a.ts'));
  expect(describeCall('Edit', { path: 'D:\\shop\\a.ts' }, cwd).paths).toEqual(['D:\\shop\\a.ts']);
});

test.each([
  ['powershell.exe', '-NoLogo', '-NoProfile', '-ExecutionPolicy', 'Bypass', '-Command'],
  ['cmd.exe', '/d', '/c'],
])('the line is taken out of a call to %s', (...shell) =>
  expect(describeCall('shell', { command: [...shell, 'npm test'] }).command).toBe('npm test'),
);

test.each([
  ['Never edit src\\gen\\api.ts.', 'Never edit src/gen/api.ts.'],
  ['In web\\, use tabs, as in `lib\\ui\\*.tsx`', 'In web/, use tabs, as in `lib/ui/*.tsx`'],
  ['No static calls in App\\Models\\User.', 'No static calls in App\\Models\\User.'],
  ['Split on a\\nb, and match \\d+\\.\\d+', 'Split on a\\nb, and match \\d+\\.\\d+'],
])('paths in "%s" get slashes, and nothing else does', (text, slashed) => expect(withSlashedPaths(text)).toBe(slashed));
