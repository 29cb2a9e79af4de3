import * as z from 'zod';
import { setting } from './setting';
import { method, NoParams, Target } from './method-schema';

export interface EmbedderStatus {
  /** `none`, `local` or a model's name. */
  name: string;
  /** Where the local model is read from. */
  folder?: string;
  /** Whether that is a folder that the person named, and not the downloaded model's. */
  ownFolder: boolean;
  /** What choosing `local` with no folder would fetch. The size is zero once it has been fetched. */
  download: { model: string; bytes: number };
  /** Set while the model is being fetched, and while notes are being embedded. */
  downloading?: { doneBytes: number; totalBytes: number };
  embedding?: { done: number; total: number };
}

export interface EmbedderChosen extends Pick<EmbedderStatus, 'name' | 'folder'> {
  /** How many notes the target has, and how many of them this call embedded. */
  notes: number;
  embedded: number;
}

export const embedderMethods = {
  'embedder/status': method(NoParams).returns<EmbedderStatus>(),
  /**
   * Chooses the embedder for every project, and answers once the target's notes are embedded. `local` with no folder
   * downloads the model if need be, from `hub` or else Hugging Face. An embedder that does not work is not chosen.
   */
  'embedder/choose': method(
    z.object({
      target: Target,
      name: z.string().min(1),
      folder: z.string().min(1).optional(),
      hub: z.string().min(1).optional(),
    }),
  ).returns<EmbedderChosen>(),
};

export const embedderSettings = {
  'embedder.name': setting(z.string().min(1), 'none', 'The embedder: "local", a model\'s name or "none"'),
  'embedder.folder': setting(z.string(), '', "The local embedder's folder, or empty for the downloaded model"),
};
