import { execSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { hasCodeServer, openWorkbench } from '../editor/workbench';

const WINDOWS = 3;
const kilobytes = (bytes: number) => `${Math.round(bytes / 1000)} kB`;

/** Bundle sizes, and activation time as the workbench itself reports it, beside that of its built-in extensions. */
export async function extension() {
  execSync('npm run package', { stdio: 'ignore' });
  for (const file of readdirSync('dist').filter((name) => /^(extension|webview)/.test(name))) {
    const bytes = readFileSync(`dist/${file}`);
    console.log(`${file}: ${kilobytes(bytes.length)} (${kilobytes(gzipSync(bytes).length)} gzipped)`);
  }
  console.log(`waymark.vsix: ${kilobytes(statSync('waymark.vsix').size)}`);
  if (!hasCodeServer()) {
    console.log('Activation was not measured: there is no code-server. See docs/editor.md.');
    return;
  }

  const editor = await openWorkbench();
  try {
    const times = new Map<string, number[]>();
    for (let opened = 0; opened < WINDOWS; opened++) {
      const window = opened === 0 ? editor : await editor.openWindow();
      await window.pill.getByText('Memory off').waitFor();
      for (const [name, ms] of await window.activationTimes()) times.set(name, [...(times.get(name) ?? []), ms]);
      await window.page.close();
    }
    console.log(`Activation in ms, loading the code included, in each of ${WINDOWS} windows:`);
    for (const [name, each] of times) console.log(`  ${name}: ${each.join(', ')}`);
  } finally {
    await editor.close();
  }
}
