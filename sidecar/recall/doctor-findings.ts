import type { Fix } from '../protocol/fixes';
import type { Finding } from '../protocol/sidecar';
import type { Target } from '../protocol/method-schema';
import { plural } from '../wording/format';
import { logIdOf } from './recall-context';
import type { RecallServices } from '.';

const RECALLS_EXAMINED = 20;

/** The doctor's findings: settings that suppress recall, and how the latest recalls went. */
export async function recallFindings(services: RecallServices, target: Target): Promise<Finding[]> {
  const { settings, recallLogs } = services;
  const id = await logIdOf(services, target);
  const recent = id === '' ? [] : recallLogs.of(id).read(RECALLS_EXAMINED);
  const failed = recent.filter(({ failure }) => failure);
  const warnings: Finding[] = [];
  const warn = (detail: string, fix?: Fix) => warnings.push({ state: 'warning', detail, fix });
  if (!settings.get('recall.enabled', id))
    warn('Recall is switched off.', { action: 'change-setting', setting: 'recall.enabled', value: 'true' });
  if (settings.get('recall.shadow', id))
    warn('Shadow mode logs blocks and injects none.', {
      action: 'change-setting',
      setting: 'recall.shadow',
      value: 'false',
    });
  const [latest] = failed;
  if (latest?.failure) {
    const { message, fix } = latest.failure;
    warn(
      `${failed.length} of the last ${plural(recent.length, 'recall')} failed, the latest at ${latest.at}: ${message}`,
      fix,
    );
  }
  if (warnings.length > 0) return warnings;
  const found = recent.filter(({ outcome }) => outcome === 'found').length;
  const slowestMs = Math.ceil(Math.max(...recent.map(({ elapsedMs }) => elapsedMs)));
  const summary = `${found} of the last ${plural(recent.length, 'recall')} gave notes. The slowest took ${slowestMs} ms.`;
  return [{ state: 'ok', detail: recent.length === 0 ? 'No recall has been logged yet.' : summary }];
}
