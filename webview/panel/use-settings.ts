import { useEffect, useState } from 'preact/hooks';
import type { Failure } from '../../sidecar/protocol/errors';
import type { SettingName, SettingValues } from '../../sidecar/protocol/settings';
import { request } from '../extension-api';
import { useAction, useProject, useQuery } from '../hooks';

export interface PanelSettings {
  values: SettingValues;
  /** Sets it for this project alone, or for all. Undefined goes back to the default. */
  set<Name extends SettingName>(name: Name, value: SettingValues[Name] | undefined, where: 'here' | 'everywhere'): void;
}

/** The settings in effect for this project. A change shows as soon as the sidecar accepts it. */
export function useSettings(): { settings?: PanelSettings; failure?: Failure } {
  const { target } = useProject();
  const { data, failure } = useQuery('config/get', { target });
  const [accepted, setAccepted] = useState({});
  const action = useAction();
  useEffect(() => setAccepted({}), [data]);
  if (!data) return { failure };

  // The sidecar answers with every setting, each checked against its schema.
  const values = {
    ...Object.fromEntries(data.settings.map(({ name, value }) => [name, value])),
    ...accepted,
  } as SettingValues;
  const set: PanelSettings['set'] = (name, value, where) =>
    action.perform(async () => {
      const answer = await request('config/set', {
        target: where === 'here' ? { ...target, scope: 'project' } : target,
        name,
        value,
      });
      setAccepted((earlier) => ({ ...earlier, [name]: answer.value }));
    });
  return { settings: { values, set }, failure: action.failure ?? failure };
}
