import type { libraryMethods } from '../../protocol/library';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export const libraryHandlers: (services: Services) => HandlersOf<typeof libraryMethods> = () => ({});
