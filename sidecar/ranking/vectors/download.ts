import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { systemErrorCode, WaymarkError } from '../../protocol/errors';
import type { Fix } from '../../protocol/fixes';
import { makePrivateFolder, writeDurably } from '../../system/files';
import { sha256 } from '../../system/ids';
import { networkFetch } from '../../system/network';

export interface Download {
  model: string;
  files: { path: string; bytes: number; sha256: string }[];
}

/** The weights come last, so that a folder which has them has the rest. */
export const DEFAULT_MODEL: Download = {
  model: 'Xenova/all-MiniLM-L6-v2',
  files: [
    {
      path: 'tokenizer_config.json',
      bytes: 366,
      sha256: '9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3',
    },
    {
      path: 'tokenizer.json',
      bytes: 711_661,
      sha256: 'da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0',
    },
    {
      path: 'onnx/model_quantized.onnx',
      bytes: 22_972_370,
      sha256: 'afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1',
    },
  ],
};

const HUB = 'https://huggingface.co';
const SILENCE_MS = 60_000;
const ADVICE = 'Try again, or fetch the model yourself.';
const USE_FOLDER: Fix = { action: 'use-local-embedder', fromFolder: true };

/** How much is still to be fetched, judged by the files' sizes. */
export function bytesToDownload({ files }: Download, folder: string): number {
  const lacking = files.filter(
    ({ path, bytes }) => statSync(join(folder, path), { throwIfNoEntry: false })?.size !== bytes,
  );
  return lacking.reduce((sum, { bytes }) => sum + bytes, 0);
}

export interface DownloadOptions {
  hub?: string;
  signal: AbortSignal;
  onProgress: (doneBytes: number, totalBytes: number) => void;
}

/** Fetches the files that are missing or damaged. Each is checked against its digest and written atomically. */
export async function download({ model, files }: Download, folder: string, options: DownloadOptions): Promise<void> {
  const { hub = HUB, signal, onProgress } = options;
  if (!/^https?:\/\//i.test(hub) || !URL.canParse(hub)) {
    throw new WaymarkError(
      'bad-usage',
      'HF_ENDPOINT must be an address that starts with https://. Correct or unset it.',
    );
  }
  const wanted: Download['files'] = [];
  for (const file of files) {
    const present = await readFile(join(folder, file.path)).catch(() => '');
    if (sha256(present) !== file.sha256) wanted.push(file);
  }
  const totalBytes = wanted.reduce((sum, { bytes }) => sum + bytes, 0);
  let doneBytes = 0;
  for (const file of wanted) {
    const url = new URL(`${hub.replace(/\/+$/, '')}/${model}/resolve/main/${file.path}`);
    const content = await fetchUpTo(url, file.bytes, signal, (bytes) => onProgress((doneBytes += bytes), totalBytes));
    if (sha256(content) !== file.sha256) {
      throw new WaymarkError(
        'bad-input',
        `${file.path} from ${url.host} fails its checksum, and was not kept. ${ADVICE}`,
        USE_FOLDER,
      );
    }
    makePrivateFolder(dirname(join(folder, file.path)));
    writeDurably(join(folder, file.path), content);
  }
}

async function fetchUpTo(url: URL, mostBytes: number, signal: AbortSignal, onBytes: (bytes: number) => void) {
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(), SILENCE_MS);
  const failed = (why: string) =>
    new WaymarkError(
      'model-network',
      `The model could not be downloaded from ${url.host} (${why}). ${ADVICE}`,
      USE_FOLDER,
    );
  try {
    const response = await networkFetch(url, { signal: AbortSignal.any([signal, silence.signal]) });
    if (!response.ok || !response.body) throw failed(`HTTP ${response.status}`);
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    for await (const chunk of response.body as AsyncIterable<Uint8Array>) {
      timer.refresh();
      chunks.push(chunk);
      onBytes(chunk.length);
      if ((bytes += chunk.length) > mostBytes) break;
    }
    return Buffer.concat(chunks);
  } catch (error) {
    if (error instanceof WaymarkError) throw error;
    if (signal.aborted) throw new WaymarkError('cancelled', 'The download was cancelled.');
    const code = systemErrorCode(error instanceof Error ? error.cause : undefined);
    throw failed(silence.signal.aborted ? 'it went silent' : (code ?? 'no connection'));
  } finally {
    clearTimeout(timer);
  }
}
