import { greetClient } from '../../core/hello';
import type { sidecarMethods } from '../../protocol/sidecar';
import { runChecks } from '../../health/doctor';
import type { Services } from '../services';
import { statusOf } from '../../health/status';
import type { HandlersOf } from './types';

export function sidecarHandlers(services: Services, stop: () => void): HandlersOf<typeof sidecarMethods> {
  return {
    'sidecar/hello': (params, { client }) => greetClient(services, client, params),
    'sidecar/stop': () => {
      stop();
      return { pid: process.pid };
    },
    'sidecar/status': ({ target }) => statusOf(services, target),
    'sidecar/doctor': async ({ target }) => ({ checks: await runChecks(services, target) }),
  };
}
