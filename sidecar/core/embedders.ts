import { isAbsolute, join } from 'node:path';
import type { Embeddings } from '../models/embeddings';
import type { EmbedderStatus } from '../protocol/embedder';
import { failureOf, WaymarkError } from '../protocol/errors';
import type { Finding } from '../protocol/sidecar';
import { plural } from '../wording/format';
import { Choice, type Named } from '../ranking/vectors/choice';
import { bytesToDownload, DEFAULT_MODEL, download } from '../ranking/vectors/download';
import { Embedding, type Hold } from '../ranking/vectors/embedding';
import { openLocalModel } from '../ranking/vectors/local-model';
import { folderStamp } from '../ranking/vectors/model-folder';
import type { RankerParts } from './ranker';

/** Few enough for the servers that allow least. */
const TEXTS_PER_REQUEST = 32;

export interface Chosen {
  name: string;
  folder?: string;
  hub?: string;
}

/** Turns the embedder's settings into a model, and changes them. */
export class Embedders {
  readonly embedding: Embedding;
  private readonly remote: Embeddings;
  private readonly downloaded: string;
  private downloading?: EmbedderStatus['downloading'];

  constructor(
    private readonly parts: RankerParts,
    hold: Hold,
  ) {
    this.remote = parts.models.embeddings;
    this.downloaded = join(parts.home, 'embedders', DEFAULT_MODEL.model);
    this.embedding = new Embedding(new Choice(() => this.named(this.chosen()), Date.now, parts.log), hold);
  }

  status(): EmbedderStatus {
    const { name, folder = this.downloaded } = this.chosen();
    return {
      name,
      folder: name === 'local' ? folder : undefined,
      download: { model: DEFAULT_MODEL.model, bytes: bytesToDownload(DEFAULT_MODEL, this.downloaded) },
      downloading: this.downloading,
      embedding: this.embedding.progress(),
    };
  }

  /** The settings change only once the embedder has been seen to work. */
  async choose({ name, folder, hub }: Chosen, project: string, signal: AbortSignal): Promise<void> {
    const { machine, settings } = this.parts;
    const { choice } = this.embedding;
    if (folder !== undefined && name !== 'local') {
      throw new WaymarkError(
        'bad-usage',
        'A folder goes with the local embedder: "waymark embedder local --folder DIR".',
      );
    }
    if (name === 'local' && folder === undefined) {
      const onProgress = (doneBytes: number, totalBytes: number) => (this.downloading = { doneBytes, totalBytes });
      await download(DEFAULT_MODEL, this.downloaded, { hub, signal, onProgress }).finally(
        () => (this.downloading = undefined),
      );
    }
    const adopt = () =>
      machine.transact(() => {
        settings.set('embedder.name', name);
        settings.set('embedder.folder', folder ?? '');
      });
    const named = this.named({ name, folder });
    if (named) await choice.switchTo(named, { project, automatic: false, signal }, adopt);
    else {
      adopt();
      choice.close();
    }
  }

  /** A local model is run. A remote one is not called, since that may cost money. */
  async findings(): Promise<Finding[]> {
    const { name, folder, embedding } = this.status();
    const { choice } = this.embedding;
    if (name === 'none') {
      return [{ state: 'ok', detail: 'None, so notes are found by their words. "waymark embedder local" adds one.' }];
    }
    let failure = choice.failure();
    try {
      const call = { project: '', automatic: false, signal: new AbortController().signal };
      if (name === 'local') await choice.use(call, () => Promise.resolve());
      else this.remote.registry.get(name);
    } catch (error) {
      failure = failureOf(error);
    }
    if (failure)
      return [{ state: 'warning', detail: `${failure.message} Until then, notes are found by their words.` }];
    const backlog = embedding ? ` ${plural(embedding.total - embedding.done, 'note')} still to embed.` : '';
    return [
      { state: 'ok', detail: `${folder === undefined ? `The model "${name}"` : `The model in ${folder}`}.${backlog}` },
    ];
  }

  private chosen(): Chosen {
    const { settings } = this.parts;
    return { name: settings.get('embedder.name'), folder: settings.get('embedder.folder') || undefined };
  }

  private named({ name, folder = this.downloaded }: Chosen): Named | undefined {
    if (name === 'none') return undefined;
    if (name === 'local') {
      const relative = () =>
        new WaymarkError('bad-usage', `The embedder's folder must be a full path, not "${folder}".`);
      return {
        stamp: folderStamp(folder),
        local: true,
        open: () => (isAbsolute(folder) ? openLocalModel(folder) : Promise.reject(relative())),
      };
    }
    const { baseUrl, model, key } = this.remote.registry.find(name) ?? {};
    return {
      stamp: JSON.stringify([name, baseUrl, model, key]),
      open: () => ({
        identity: JSON.stringify([baseUrl, model]),
        textsPerCall: TEXTS_PER_REQUEST,
        embed: (texts, call) => this.remote.embed(name, texts, call),
        close: () => undefined,
      }),
    };
  }
}
