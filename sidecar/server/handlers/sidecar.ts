import { BUILD } from '../../protocol/build';
import type { sidecarMethods } from '../../protocol/sidecar';
import { examine } from '../../health/doctor';
import type { Services } from '../services';
import { statusOf } from '../../health/status';
import type { HandlersOf } from './types';

export function sidecarHandlers(services: Services, stop: () => void): HandlersOf<typeof sidecarMethods> {
  const { switches, histories, models } = services;
  return {
    'sidecar/hello': ({ client: kind, historyFolders }, { client }) => {
      client.kind = kind;
      client.historyFolders = historyFolders;
      if (switches.consent()) histories.record(historyFolders);
      return { ...BUILD, pid: process.pid, keyVariables: models.keyVariables() };
    },
    'sidecar/stop': () => {
      stop();
      return { pid: process.pid };
    },
    'sidecar/status': ({ target }) => statusOf(services, target),
    'sidecar/doctor': async ({ target }) => ({ checks: await examine(services, target) }),
  };
}
