import type { Finding } from '../protocol/sidecar';
import type { Target } from '../protocol/table';
import type { Services } from './services';

export const recallFindings: (services: Services, target: Target) => Finding[] | Promise<Finding[]> = () => [];
