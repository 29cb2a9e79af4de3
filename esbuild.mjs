import { build } from 'esbuild';
import { copyFile, cp, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';

const manifest = JSON.parse(await readFile('package.json', 'utf8'));
const { values: options } = parseArgs({
  options: {
    outdir: { type: 'string', default: 'dist' },
    version: { type: 'string', default: manifest.version },
    bench: { type: 'boolean' },
    types: { type: 'boolean' },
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

/** The banner serves the CommonJS modules in such a bundle. */
const modular = {
  ...node,
  format: 'esm',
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

/** Clients that are built apart, so that a hook or a command reads no more code than it runs. */
const PARTS = {
  commands: 'sidecar/clients/cli/main.ts',
  hook: 'sidecar/clients/hooks/main.ts',
  connect: 'sidecar/connect/connect.ts',
  mcp: 'sidecar/clients/mcp/main.ts',
  'extension-link': 'extension/link/client.ts',
};

/** Turns an `import()` of one of those into a `require` of its built file. */
const parted = {
  ...node,
  external: ['vscode'],
  supported: { 'dynamic-import': false },
  plugins: [
    {
      name: 'parts',
      setup: (bundler) =>
        bundler.onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) => {
          if (kind !== 'dynamic-import') return undefined;
          const name = Object.keys(PARTS).find((one) => resolve(PARTS[one]) === resolve(resolveDir, `${path}.ts`));
          return name && { path: `./${name}.js`, external: true };
        }),
    },
  ],
};

const SQLITE = '@sqlite.org/sqlite-wasm';

/** Large libraries that are built apart, so that the sidecar reads each on first use. Import them by name. */
const LIBRARIES = {
  openai: ['openai', 'openai/core/streaming'],
  anthropic: ['@anthropic-ai/sdk', '@anthropic-ai/sdk/core/streaming'],
  prices: ['@pydantic/genai-prices'],
  postgres: ['pg'],
  undici: ['undici'],
  yaml: ['yaml'],
};

const libraries = Object.entries(LIBRARIES).map(([name, paths]) => ({
  ...node,
  stdin: { contents: paths.map((path) => `export * from '${path}';`).join(''), resolveDir: '.' },
  entryNames: `libraries/${name}`,
}));

/** An ES module, which looks for its binary beside its own URL. */
const sqlite = {
  ...node,
  entryPoints: { 'libraries/sqlite': SQLITE },
  supported: { 'dynamic-import': false },
  define: { 'import.meta.url': '__fileUrl' },
  banner: { js: "const __fileUrl = require('node:url').pathToFileURL(__filename).href;" },
};

/** One CommonJS script, since V8's code cache takes no other kind on Node 20. */
const server = {
  ...node,
  entryPoints: { server: 'sidecar/server/main.ts' },
  supported: { 'dynamic-import': false },
  plugins: [
    {
      name: 'libraries',
      setup: (bundler) =>
        bundler.onResolve({ filter: /^[^.]/ }, ({ path }) => {
          const name = path === SQLITE ? 'sqlite' : Object.keys(LIBRARIES).find((one) => LIBRARIES[one].includes(path));
          return name && { path: `./libraries/${name}.js`, external: true };
        }),
    },
  ],
};

const CLIENT = 'sidecar/clients/library/client.ts';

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
  server,
  ...libraries,
  sqlite,
  {
    format: 'esm',
    outExtension: { '.js': '.mjs' },
    entryPoints: { 'opencode-plugin': 'sidecar/adapters/opencode/plugin.ts' },
  },
  { ...node, entryPoints: { sidecar: 'sidecar/server/code-cache-loader.ts' } },
  { ...node, entryPoints: { 'store-worker': 'sidecar/store/worker.ts' } },
  { ...node, entryPoints: { supervisor: 'sidecar/models/agents/supervisor.ts' } },
  {
    ...modular,
    entryPoints: { embedder: 'sidecar/ranking/vectors/worker.ts' },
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
  { ...parted, entryPoints: { cli: 'sidecar/clients/entry.ts' }, banner: { js: '#!/usr/bin/env node' } },
  { ...parted, entryPoints: PARTS },
  { ...node, entryPoints: { client: CLIENT, uninstall: 'extension/agents/uninstall.ts' } },
  { ...parted, entryPoints: { extension: 'extension/main.ts' } },
]);
await copyFile(`node_modules/${SQLITE}/dist/sqlite3.wasm`, join(options.outdir, 'libraries', 'sqlite3.wasm'));
await cp('extension/agents/plugin', join(options.outdir, 'plugin'), { recursive: true });
if (options.types) {
  const { generateDtsBundle } = await import('dts-bundle-generator');
  const [types] = generateDtsBundle([{ filePath: CLIENT, output: { noBanner: true } }]);
  await writeFile(join(options.outdir, 'client.d.ts'), types);
}
if (options.bench)
  await buildInto('.build/bench', [{ ...modular, packages: 'external', entryPoints: { main: 'test/bench/main.ts' } }]);
