import type { Memories } from '../memory/memories';
import type { Models } from '../models/models';
import type { Settings } from '../projects/settings';
import type { Ranker } from '../recall/ranker';
import { searching } from '../recall/searching';
import type { Store } from '../store/store';
import type { Log } from '../system/log';

export interface RankerParts {
  home: string;
  log: Log;
  machine: Store;
  settings: Settings;
  memories: Memories;
  models: Models;
}

export const createRanker: (parts: RankerParts) => Ranker = () => ({
  ...searching(Date.now),
  findings: () => [],
  busy: () => false,
  close: () => undefined,
});
