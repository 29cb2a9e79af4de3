import { projectOf, type Memories } from '../memory/memories';
import type { Models } from '../models/models';
import type { Settings } from '../projects/settings';
import type { Switches } from '../projects/switches';
import type { Ranker } from '../ranking/ranker';
import { searching } from '../ranking/searching';
import type { Hold } from '../ranking/vectors/embedding';
import type { Store } from '../store/store';
import type { Log } from '../system/log';
import { Embedders } from './embedders';

export interface RankerParts {
  home: string;
  log: Log;
  machine: Store;
  settings: Settings;
  switches: Switches;
  memories: Memories;
  models: Models;
}

export function createRanker(parts: RankerParts): Ranker & { embedders: Embedders } {
  const embedders = new Embedders(parts, holding(parts));
  const { embedding } = embedders;

  return {
    ...searching(embedding, Date.now),
    embedders,
    findings: () => embedders.findings(),
    busy: () => embedding.busy,
    close: () => embedding.close(),
  };
}

/** Background work is automatic, so it needs memory to be on. A store file is embedded only while a command has it. */
function holding({ switches, memories }: RankerParts): Hold {
  return async ({ id = '', scope, store }, work) => {
    const address = scope === 'user' ? memories.ofUser() : memories.ofProject(id);
    const on = scope === 'user' ? switches.consent() : switches.onSince(projectOf(id)) !== undefined;
    if (on && address.file === store.file) await memories.use(address, work);
  };
}
