import { isAbsolute, join } from 'node:path';
import { projectOf, type Memories } from '../memory/memories';
import type { Embeddings } from '../models/embeddings';
import type { Models } from '../models/models';
import type { Settings } from '../projects/settings';
import type { Switches } from '../projects/switches';
import type { EmbedderChosen, EmbedderStatus } from '../protocol/embedder';
import { WaymarkError, type Failure } from '../protocol/errors';
import type { CheckedParams } from '../protocol/methods';
import type { Finding } from '../protocol/sidecar';
import { plural } from '../wording/format';
import { ActiveEmbedder, type EmbedderSource } from '../ranking/vectors/active-embedder';
import { bytesToDownload, DEFAULT_MODEL, download } from '../ranking/vectors/download';
import { EmbeddingService, type KeepStoreOpen } from '../ranking/vectors/embedding-service';
import { openLocalModel } from '../ranking/vectors/local-model';
import { folderStamp } from '../ranking/vectors/model-folder';
import type { Store } from '../store/store';
import type { Log } from '../system/log';
import type { Targets } from './targets';

/** Within the smallest batch limit among embedding servers. */
const TEXTS_PER_REQUEST = 32;

export interface EmbedderDependencies {
  home: string;
  log: Log;
  machine: Store;
  settings: Settings;
  switches: Switches;
  memories: Memories;
  models: Models;
}

interface EmbedderChoice {
  name: string;
  folder?: string;
  hub?: string;
}

/** Reads and changes the embedder settings, and opens the model that they name. */
export class Embedders {
  readonly embedding: EmbeddingService;
  private readonly remote: Embeddings;
  private readonly downloaded: string;
  private downloading?: EmbedderStatus['downloading'];

  constructor(private readonly dependencies: EmbedderDependencies) {
    this.remote = dependencies.models.embeddings;
    this.downloaded = join(dependencies.home, 'embedders', DEFAULT_MODEL.model);
    this.embedding = new EmbeddingService(
      new ActiveEmbedder(() => this.sourceOf(this.chosen()), Date.now, dependencies.log),
      keepOpenIfOn(dependencies),
    );
  }

  status(): EmbedderStatus {
    const { name, folder = this.downloaded } = this.chosen();
    return {
      name,
      folder: name === 'local' ? folder : undefined,
      ownFolder: folder !== this.downloaded,
      download: { model: DEFAULT_MODEL.model, bytes: bytesToDownload(DEFAULT_MODEL, this.downloaded) },
      downloading: this.downloading,
      embedding: this.embedding.progress(),
    };
  }

  /** Switches to an embedder, then embeds the target's notes with it. */
  async choose(
    targets: Targets,
    { target, ...chosen }: CheckedParams<'embedder/choose'>,
    signal: AbortSignal,
  ): Promise<EmbedderChosen> {
    await this.switchTo(chosen, (await targets.place(target)).project, signal);
    const counts =
      chosen.name === 'none'
        ? { notes: 0, embedded: 0 }
        : await targets.readAllScopes(target, (stores) => this.embedding.embedAll(stores, signal));
    const { name, folder } = this.status();
    return { name, folder, ...counts };
  }

  /** The settings are saved only after the embedder has been tested. */
  private async switchTo({ name, folder, hub }: EmbedderChoice, project: string, signal: AbortSignal): Promise<void> {
    const { machine, settings } = this.dependencies;
    const { active } = this.embedding;
    if (folder !== undefined && name !== 'local') {
      throw new WaymarkError('bad-usage', 'A folder goes only with the local embedder.', {
        action: 'use-local-embedder',
        fromFolder: true,
      });
    }
    if (name === 'local' && folder === undefined) {
      const onProgress = (doneBytes: number, totalBytes: number) => (this.downloading = { doneBytes, totalBytes });
      await download(DEFAULT_MODEL, this.downloaded, { hub, signal, onProgress }).finally(
        () => (this.downloading = undefined),
      );
    }
    const saveSettings = () =>
      machine.transact(() => {
        settings.set('embedder.name', name);
        settings.set('embedder.folder', folder ?? '');
      });
    const source = this.sourceOf({ name, folder });
    if (source) await active.switchTo(source, { project, automatic: false, signal }, saveSettings);
    else {
      saveSettings();
      active.close();
    }
  }

  /** Why the chosen embedder is not working, as far as is known without calling it. */
  problem(): Failure | undefined {
    const { name } = this.chosen();
    if (name === 'none') return undefined;
    const gone = name !== 'local' && !this.remote.registry.find(name);
    const failure: Failure | undefined = gone
      ? { code: 'not-found', message: `The embedder is the model "${name}", which is gone.` }
      : this.embedding.active.failure();
    const message = `${failure?.message ?? ''} Meanwhile, notes are found by their words.`;
    return failure && { fix: { action: 'choose-embedder' }, ...failure, message };
  }

  /** The doctor's findings. A local model is tested. A remote one is not called, since that may cost money. */
  async findings(): Promise<Finding[]> {
    const { name, folder, embedding } = this.status();
    if (name === 'none') {
      return [
        { state: 'ok', detail: 'None, so notes are found by their words.', fix: { action: 'use-local-embedder' } },
      ];
    }
    const call = { project: '', automatic: false, signal: new AbortController().signal };
    // A failure is recorded, and `problem` reads it.
    if (name === 'local') await this.embedding.active.use(call, () => Promise.resolve()).catch(() => undefined);
    const problem = this.problem();
    if (problem) return [{ state: 'warning', detail: problem.message, fix: problem.fix }];
    const backlog = embedding ? ` ${plural(embedding.total - embedding.done, 'note')} still to embed.` : '';
    return [
      { state: 'ok', detail: `${folder === undefined ? `The model "${name}"` : `The model in ${folder}`}.${backlog}` },
    ];
  }

  private chosen(): EmbedderChoice {
    const { settings } = this.dependencies;
    return { name: settings.get('embedder.name'), folder: settings.get('embedder.folder') || undefined };
  }

  private sourceOf({ name, folder = this.downloaded }: EmbedderChoice): EmbedderSource | undefined {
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

/** Background embedding is automatic, so it runs only where memory is on, and never on a store file that a user named. */
function keepOpenIfOn({ switches, memories }: EmbedderDependencies): KeepStoreOpen {
  return async ({ id = '', scope, store }, work) => {
    const address = scope === 'user' ? memories.ofUser() : memories.ofProject(id);
    const on = scope === 'user' ? switches.consent() : switches.onSince(projectOf(id)) !== undefined;
    if (on && address.file === store.file) await memories.use(address, work);
  };
}
