import { ADAPTERS } from '../adapters';
import type { Core } from '../core/core';
import type { Feature } from '../core/feature';
import { SOURCE_NAMES } from '../protocol/kinds';
import { listAll } from '../wording/format';
import { readInstallRecords } from './setup/install-records';

/** Offers the hooks that are new since an agent was connected. A hook that the user has removed is not asked for again. */
export function newHooksOffer({ home }: Core): Feature {
  return {
    async attention() {
      const outdated = readInstallRecords(home).filter(({ files, events = [] }) =>
        Object.keys(ADAPTERS[files.agent].hooks.events).some((event) => !events.includes(event)),
      );
      if (outdated.length === 0) return [];
      const { inspectSettings } = await import('./setup/connection-status');
      const agents = new Set(
        outdated.flatMap(({ files }) => (inspectSettings(home, files).lacksHooks ? files.agent : [])),
      );
      const [agent, ...others] = agents;
      if (agent === undefined) return [];
      const names = listAll([...agents].map((one) => SOURCE_NAMES[one]));
      const [lack, their] = others.length > 0 ? ['lack', 'their'] : ['lacks', 'its'];
      return [
        {
          code: 'new-hooks',
          message: `${names} ${lack} Waymark's newer hooks, which give notes during ${their} work.`,
          fix: { action: 'connect-agent', agent, ...(others.length > 0 && { others }) },
        },
      ];
    },
  };
}
