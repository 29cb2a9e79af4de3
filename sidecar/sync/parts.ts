import type { Privacy } from '../conversations/privacy';
import type { Memories } from '../memory/memories';
import type { Projects } from '../projects/projects';
import type { Settings } from '../projects/settings';
import type { Switches } from '../projects/switches';
import type { Publish } from '../protocol/methods';
import type { Store } from '../store/store';
import type { Log } from '../system/log';
import { Rounds, type RoundsParts } from './rounds';

export interface SyncParts {
  home: string;
  machine: Store;
  settings: Settings;
  switches: Switches;
  projects: Projects;
  memories: Memories;
  privacy: Privacy;
  publish: Publish;
  log: Log;
}

export function roundsOf({ settings, publish, log }: SyncParts, work: Pick<RoundsParts, 'wanted' | 'round'>): Rounds {
  return new Rounds({
    ...work,
    pollMs: () => settings.get('sync.pollSeconds') * 1000,
    onHealth(failure) {
      log(failure ? 'sync failed' : 'sync recovered', { code: failure?.code });
      publish('status/changed', {});
    },
  });
}
