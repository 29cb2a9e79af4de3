import type { gatewayMethods } from '../../protocol/gateway';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export const gatewayHandlers: (services: Services) => HandlersOf<typeof gatewayMethods> = () => ({});
