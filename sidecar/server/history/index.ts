import type { Core } from '../core';
import type { Feature } from '../feature';

export const createHistory: (core: Core) => Feature = () => ({});
