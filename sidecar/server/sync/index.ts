import type { Core } from '../core';
import type { Feature } from '../feature';

export const createSync: (core: Core) => Feature = () => ({});
