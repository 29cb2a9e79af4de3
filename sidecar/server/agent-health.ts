import type { Finding } from '../protocol/sidecar';
import type { Services } from './services';

export const agentFindings: (services: Services) => Finding[] | Promise<Finding[]> = () => [];
