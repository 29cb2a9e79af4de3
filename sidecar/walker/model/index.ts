import type { EditorModel } from '../../models/callers';
import type { Models } from '../../models/models';
import type { Distiller } from '../distiller';
import { createModelDistiller } from './model-distiller';

/** A distiller on one of the user's models. Rejects with 'not-found' when there is no such model. */
export async function modelDistiller(models: Models, name: string): Promise<Distiller> {
  return createModelDistiller(await models.caller(name));
}

/** The same distiller on one of the editor's models. Its calls have no price, and their tokens are estimated. */
export function editorDistiller(models: Models, model: EditorModel): Distiller {
  return createModelDistiller(models.editorCaller(model));
}
