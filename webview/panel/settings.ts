import { useEffect, useState } from 'preact/hooks';
import type { Failure } from '../../sidecar/protocol/errors';
import type { SettingName, SettingValues } from '../../sidecar/protocol/settings';
import { request } from '../editor';
import { useAction, useProject, useQuery } from '../hooks';

export interface Settings {
  values: SettingValues;
  /** Sets it for this project alone, or for all. Undefined goes back to the default. */
  set<Name extends SettingName>(name: Name, value: SettingValues[Name] | undefined, where: 'here' | 'everywhere'): void;
}

/** The sidecar's settings as they hold in this project. A change shows as soon as the sidecar has taken it. */
export function useSettings(): { settings?: Settings; failure?: Failure } {
  const { target } = useProject();
  const { data, failure } = useQuery('config/get', { target });
  const [taken, setTaken] = useState({});
  const action = useAction();
  useEffect(() => setTaken({}), [data]);
  if (!data) return { failure };

  // The sidecar answers with every setting, each checked against its schema.
  const values = {
    ...Object.fromEntries(data.settings.map(({ name, value }) => [name, value])),
    ...taken,
  } as SettingValues;
  const set: Settings['set'] = (name, value, where) =>
    action.perform(async () => {
      const answer = await request('config/set', {
        target: where === 'here' ? { ...target, scope: 'project' } : target,
        name,
        value,
      });
      setTaken((earlier) => ({ ...earlier, [name]: answer.value }));
    });
  return { settings: { values, set }, failure: action.failure ?? failure };
}
