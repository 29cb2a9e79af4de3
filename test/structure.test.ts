import { readdirSync, readFileSync } from 'node:fs';
import { build } from 'esbuild';
import { expect, test } from 'vitest';

const sources = ['sidecar', 'extension', 'webview'].flatMap((folder) =>
  readdirSync(folder, { recursive: true }).flatMap((file) =>
    /(?<!\.d)\.tsx?$/.test(file) ? `${folder}/${file}`.replaceAll('\\', '/') : [],
  ),
);

test('no two exported types share a name', () => {
  const names = sources.flatMap((file) =>
    Array.from(
      readFileSync(file, 'utf8').matchAll(/^export (?:interface|type|class|enum) (\w+)/gm),
      ([, name]) => name,
    ),
  );
  expect(names.length).toBeGreaterThan(100);
  expect(names.filter((name, at) => names.indexOf(name) !== at)).toEqual([]);
});

test('no file imports itself through others', async () => {
  const options = {
    bundle: true,
    write: false,
    metafile: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    splitting: true,
  };
  const { metafile } = await build({
    ...options,
    entryPoints: sources,
    outdir: '.build/unused',
    external: ['*.css'],
    logLevel: 'error',
  });
  const cleared = new Set();
  const cycles = [];
  function visit(file, trail) {
    if (trail.includes(file)) return void cycles.push([...trail.slice(trail.indexOf(file)), file].join(' > '));
    if (cleared.has(file)) return;
    for (const { path, external } of metafile.inputs[file].imports) if (!external) visit(path, [...trail, file]);
    cleared.add(file);
  }
  for (const file of sources) visit(file, []);
  expect(cycles).toEqual([]);
});
