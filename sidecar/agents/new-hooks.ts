import { ADAPTERS } from '../adapters';
import type { Core } from '../core/core';
import type { Feature } from '../core/feature';
import { SOURCE_NAMES } from '../protocol/kinds';
import type { Attention } from '../protocol/sidecar';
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
      return [...agents].map((agent): Attention => ({
        code: 'new-hooks',
        message: `${SOURCE_NAMES[agent]} lacks Waymark's newer hooks, which give notes during its work.`,
        fix: { action: 'connect-agent', agent },
      }));
    },
  };
}
