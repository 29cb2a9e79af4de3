import { build } from 'esbuild';
import { copyFile, mkdir, readFile, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';

const manifest = JSON.parse(await readFile('package.json', 'utf8'));
const { values: options } = parseArgs({
  options: {
    outdir: { type: 'string', default: 'dist' },
    version: { type: 'string', default: manifest.version },
    bench: { type: 'boolean' },
  },
});

const node = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  logLevel: 'warning',
  minifyWhitespace: true,
  minifySyntax: true,
  mainFields: ['module', 'main'],
  define: { WAYMARK_BUILD: JSON.stringify({ version: options.version, builtAt: Date.now() }) },
};

/** ES modules, so that a heavy library sits in a chunk that is read on first use. The banner serves CommonJS ones. */
const split = {
  ...node,
  format: 'esm',
  splitting: true,
  chunkNames: 'chunks/[name]-[hash]',
  outExtension: { '.js': '.mjs' },
  banner: {
    js: [
      "import { createRequire as __createRequire } from 'node:module';",
      "import { fileURLToPath as __fileURLToPath } from 'node:url';",
      'const require = __createRequire(import.meta.url);',
      "const __dirname = __fileURLToPath(new URL('.', import.meta.url));",
    ].join(''),
  },
};

const BINARIES = [
  'sql.js/dist/sql-wasm.wasm',
  'onnxruntime-web/dist/ort-wasm-simd-threaded.wasm',
  'onnxruntime-web/dist/ort-wasm-simd-threaded.mjs',
];

async function buildInto(outdir, builds) {
  await rm(outdir, { recursive: true, force: true });
  await mkdir(outdir, { recursive: true });
  await Promise.all(builds.map((one) => build({ ...one, outdir })));
  await Promise.all(BINARIES.map((path) => copyFile(join('node_modules', path), join(outdir, basename(path)))));
}

await buildInto(options.outdir, [
  { ...split, entryPoints: { sidecar: 'sidecar/server/main.ts' } },
  {
    ...split,
    splitting: false,
    entryPoints: { embedder: 'sidecar/recall/vectors/worker.ts' },
    conditions: ['onnxruntime-web-use-extern-wasm'],
  },
  {
    bundle: true,
    minify: true,
    target: 'chrome130',
    jsx: 'automatic',
    jsxImportSource: 'preact',
    loader: { '.ttf': 'file' },
    assetNames: '[name]',
    entryPoints: { webview: 'webview/main.tsx' },
  },
  { ...node, entryPoints: { cli: 'sidecar/clients/cli/main.ts' }, banner: { js: '#!/usr/bin/env node' } },
  { ...node, entryPoints: { extension: 'extension/main.ts' }, external: ['vscode'] },
]);
if (options.bench)
  await buildInto('.build/bench', [{ ...split, packages: 'external', entryPoints: { main: 'test/bench/main.ts' } }]);
