import { basename, dirname, relative, resolve, sep } from 'node:path';

/** The folders of `sidecar/`, lowest first. A folder may import only from the rows above its own. */
const LAYERS = [
  ['profiles'],
  ['protocol'],
  ['text', 'wording'],
  ['system', 'connect'],
  ['store', 'transcripts'],
  ['projects', 'notes'],
  ['ranking', 'conversations', 'models'],
  ['memory'],
  ['walker'],
  ['core'],
  ['instructions', 'checkpoints'],
  ['recall'],
  ['library', 'verify', 'gateway'],
  ['history', 'sync'],
  ['agents'],
  ['rules'],
  ['health', 'setup'],
  ['server'],
];

/** Clients run in other processes, so they get only what the two sides share. */
const SHARED = ['profiles', 'protocol', 'wording', 'text', 'connect'];
const CLIENTS = {
  clients: SHARED,
  extension: [...SHARED, 'webview'],
  webview: ['profiles', 'protocol', 'wording', 'text'],
};

/**
 * `sidecar/notes/x.ts` is in `notes`, and `extension/x.ts` is in `extension`. An agent's folder in `adapters` spans two
 * layers: its profile is below everything, since clients load it, and the rest is part of `transcripts`.
 */
function folderOf(path) {
  const [top, second] = relative(process.cwd(), path).split(sep);
  if (top !== 'sidecar') return top;
  if (second !== 'adapters') return second;
  return /^profiles?$/.test(basename(path, '.ts')) ? 'profiles' : 'transcripts';
}

function allowedIn(folder) {
  const row = LAYERS.findIndex((folders) => folders.includes(folder));
  return CLIENTS[folder] ?? LAYERS.slice(0, Math.max(row, 0)).flat();
}

/** An ESLint rule. It covers type imports, re-exports and `import()` too. */
export const layers = {
  create(context) {
    const folder = folderOf(context.filename);
    const allowed = allowedIn(folder);
    function check({ source }) {
      if (!source?.value?.startsWith('.')) return;
      const imported = folderOf(resolve(dirname(context.filename), source.value));
      if (imported === folder || allowed.includes(imported)) return;
      const message = `Imports point one way: ${folder} may use ${allowed.join(', ') || 'no other folder'}. The order is in .config/layers.mjs.`;
      context.report({ node: source, message });
    }
    return { 'ImportDeclaration, ImportExpression, ExportAllDeclaration, ExportNamedDeclaration': check };
  },
};
