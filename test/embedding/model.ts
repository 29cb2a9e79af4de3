import { resolve } from 'node:path';
import { DEFAULT_MODEL, download } from '../../sidecar/ranking/vectors/download';

/** A folder that holds the real model. It is fetched once, and kept between runs. */
export async function modelFolder() {
  const folder = resolve('.build', 'models', DEFAULT_MODEL.model);
  const options = { hub: process.env.HF_ENDPOINT, signal: new AbortController().signal, onProgress: () => {} };
  await download(DEFAULT_MODEL, folder, options);
  return folder;
}
