import type { Core } from '../core';
import type { Feature } from '../feature';

export const createGateway: (core: Core) => Feature = () => ({});
