import { useEffect, useState } from 'preact/hooks';
import type { Failure } from '../../sidecar/protocol/errors';
import type { SettingName, SettingValues } from '../../sidecar/protocol/settings';
import { request } from '../extension-api';
import { useAction, useProject, useQuery } from '../hooks';

/** This project alone, or all. */
export type SettingReach = 'here' | 'everywhere';

type Setter<Outcome> = <Name extends SettingName>(
  name: Name,
  value: SettingValues[Name] | undefined,
  where: SettingReach,
) => Outcome;

export interface PanelSettings {
  values: SettingValues;
  /** Undefined goes back to the default. A refusal is shown at the top of the panel. */
  set: Setter<void>;
  /** As `set`, but it rejects on a refusal, for a control that shows that itself. */
  save: Setter<Promise<void>>;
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
  const save: PanelSettings['save'] = async (name, value, where) => {
    const answer = await request('config/set', {
      target: where === 'here' ? { ...target, scope: 'project' } : target,
      name,
      value,
    });
    setAccepted((earlier) => ({ ...earlier, [name]: answer.value }));
  };
  const set: PanelSettings['set'] = (name, value, where) => action.perform(() => save(name, value, where));
  return { settings: { values, set, save }, failure: action.failure ?? failure };
}
