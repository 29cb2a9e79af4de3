import type { Finding } from '../protocol/sidecar';
import type { Target } from '../protocol/table';
import { plural } from '../wording/format';
import { logIdOf } from './recall-context';
import type { RecallServices } from '.';

const RECALLS_EXAMINED = 20;

/** What holds recall back, and how the latest recalls went. */
export async function recallFindings(services: RecallServices, target: Target): Promise<Finding[]> {
  const { settings, recallLogs } = services;
  const id = await logIdOf(services, target);
  const recent = id === '' ? [] : recallLogs.of(id).read(RECALLS_EXAMINED);
  const failed = recent.filter(({ failure }) => failure);
  const warnings = [
    !settings.get('recall.enabled', id) &&
      'Recall is switched off. "waymark config set recall.enabled true" turns it on.',
    settings.get('recall.shadow', id) &&
      'Shadow mode logs blocks and injects none. "waymark config set recall.shadow false" ends it.',
    failed[0] &&
      `${failed.length} of the last ${plural(recent.length, 'recall')} failed, the latest at ${failed[0].at}: ${failed[0].failure?.message ?? ''}`,
  ].filter((detail) => typeof detail === 'string');
  if (warnings.length > 0) return warnings.map((detail) => ({ state: 'warning', detail }));
  const found = recent.filter(({ outcome }) => outcome === 'found').length;
  const slowestMs = Math.ceil(Math.max(...recent.map(({ elapsedMs }) => elapsedMs)));
  const summary = `${found} of the last ${plural(recent.length, 'recall')} gave notes. The slowest took ${slowestMs} ms.`;
  return [{ state: 'ok', detail: recent.length === 0 ? 'No recall has been logged yet.' : summary }];
}
