import { parseSettingName } from '../projects/settings';
import type { CheckedParams } from '../protocol/methods';
import type { SettingInfo } from '../protocol/projects';
import { SETTINGS, type SettingName } from '../protocol/settings';
import type { Core } from './core';
import { projectTarget } from './project-commands';

export interface SettingChange {
  name: SettingName;
  /** Empty for the value that holds in every project. */
  project: string;
  /** Undefined restores the default. */
  value: unknown;
}

export function describeSetting({ settings }: Core, name: SettingName, project: string): SettingInfo {
  return { name, value: settings.get(name, project), about: SETTINGS[name].about };
}

/** One setting, or all of them, as they hold for the target's project. */
export async function listSettings(core: Core, { target, name }: CheckedParams<'config/get'>): Promise<SettingInfo[]> {
  const { project } = await core.targets.place(target);
  const names = name === undefined ? Object.keys(SETTINGS) : [name];
  return names.map((one) => describeSetting(core, parseSettingName(one), project));
}

/** A change is for one project if the target has project scope, or names a project and the setting allows that. */
export async function resolveSettingChange(core: Core, params: CheckedParams<'config/set'>): Promise<SettingChange> {
  const name = parseSettingName(params.name);
  const target = projectTarget(params.target);
  const forProject = params.target.scope === 'project' || (target.project !== undefined && SETTINGS[name].perProject);
  const project = forProject ? (await core.projects.ensure(target)).project : '';
  return { name, project, value: params.value };
}

/** Seats are written through `models`, which checks that the model exists. */
export function applySettingChange({ settings, models }: Core, { name, project, value }: SettingChange): void {
  const seat = name === 'seat.primary' ? 'primary' : name === 'seat.secondary' ? 'secondary' : undefined;
  if (seat && !project && typeof value === 'string') models.setSeat(seat, value);
  else if (value === undefined) settings.unset(name, project);
  else settings.set(name, value, project);
}
