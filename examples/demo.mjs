import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const cli = fileURLToPath(new URL('../dist/cli.js', import.meta.url));
const history = fileURLToPath(new URL('history', import.meta.url));

const scratch = mkdtempSync(join(tmpdir(), 'waymark-demo-'));
const project = join(scratch, 'ledger-api');
mkdirSync(project);
const env = {
  PATH: process.env.PATH,
  SYSTEMROOT: process.env.SYSTEMROOT,
  HOME: scratch,
  USERPROFILE: scratch,
  WAYMARK_HOME: join(scratch, '.waymark'),
  CLAUDE_CONFIG_DIR: join(scratch, '.claude'),
  CODEX_HOME: join(scratch, '.codex'),
};

const waymark = (...args) =>
  execFileSync(process.execPath, [cli, ...args], { cwd: project, env, encoding: 'utf8', stdio: 'pipe' });

function show(why, ...args) {
  const typed = args.map((arg) => (arg === history ? 'examples/history' : arg.includes(' ') ? `"${arg}"` : arg));
  console.log(`\n# ${why}\n$ waymark ${typed.join(' ')}`);
  console.log(waymark(...args).trimEnd() || '(nothing)');
}

try {
  waymark('seat', 'primary', 'builtin');
  waymark('on');
  show(
    'Some days of Claude Code conversations about an invoicing API are filed, in a scratch home.',
    'ingest',
    history,
  );
  show('These are the notes that were worth keeping.', 'list');
  show(
    'A new prompt is handed the notes that bear on it.',
    'inject',
    '--query',
    'Is an invoice that is three weeks overdue still in its grace period?',
  );
  show('When none does, it is handed nothing.', 'inject', '--query', 'Centre the logo on the landing page');
} finally {
  waymark('stop');
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}

console.log(`
# To do the same on your own history:
npm link                          # puts "waymark" on your PATH
cd your-project
waymark setup                     # asks first, and changes nothing if you cancel

# To install the VS Code extension, from this folder:
npm run package
code --install-extension waymark.vsix`);
