import { subtle } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { WaymarkError } from '../../protocol/errors';
import { sha256 } from '../../system/ids';
import { parseJson } from '../../system/json';
import { decodeText } from '../../text/decode';
import type { ModelFiles } from './worker-messages';

/** Smallest first. */
const WEIGHTS = ['onnx/model_quantized.onnx', 'model_quantized.onnx', 'onnx/model.onnx', 'model.onnx'];
const Pooling = z.object({ pooling_mode_cls_token: z.boolean() });

function weightsIn(folder: string): string | undefined {
  return WEIGHTS.map((path) => join(folder, path)).find(existsSync);
}

/** Changes when the folder's model is replaced. */
export function folderStamp(folder: string): string {
  const { size, mtimeMs } = statSync(weightsIn(folder) ?? folder, { throwIfNoEntry: false }) ?? {};
  return JSON.stringify([folder, size, mtimeMs]);
}

/** Reads a sentence model in Hugging Face's layout. Its identity depends only on the files' contents. */
export async function readModelFolder(folder: string): Promise<{ files: ModelFiles; identity: string }> {
  async function text(name: string): Promise<string | undefined> {
    const path = join(folder, name);
    return existsSync(path) ? decodeText(await readFile(path), path) : undefined;
  }
  const weightsFile = weightsIn(folder);
  const tokenizer = await text('tokenizer.json');
  if (weightsFile === undefined || tokenizer === undefined) {
    throw new WaymarkError(
      'not-found',
      `There is no embedding model in ${folder}. A model's folder holds tokenizer.json and one of ${WEIGHTS.join(', ')}.`,
      { action: 'use-local-embedder' },
    );
  }
  const weights = await readFile(weightsFile);
  const tokenizerConfig = (await text('tokenizer_config.json')) ?? '{}';
  const firstToken = parseJson((await text('1_Pooling/config.json')) ?? '', Pooling)?.pooling_mode_cls_token ?? false;
  // This digest runs off the main thread.
  const digest = Buffer.from(await subtle.digest('SHA-256', weights)).toString('hex');
  return {
    files: { weights, tokenizer, tokenizerConfig, firstToken },
    identity: `${digest} ${sha256(tokenizer)} ${String(firstToken)}`,
  };
}
