import * as z from 'zod';
import type { Source } from './kinds';
import { method, NoParams, Target } from './method-schema';

export interface ProjectInfo {
  id: string;
  name: string;
  /** Where it lives on this machine. */
  folders: string[];
  on: boolean;
}

/** Why automatic recall and ingest are off in a folder. */
export type OffReason = 'no-consent' | 'consent-withdrawn' | 'never-turned-on' | 'turned-off' | 'new-location';

/** What the agents' histories hold for one project. */
export interface Coverage {
  agents: { agent: Source; conversations: number; from: string; to: string }[];
  /** Folders named by transcripts that belong to no project. The user can assign them to one. */
  unmatched: { folder: string; conversations: number; exists: boolean }[];
  /** Files and lines that could not be read. */
  warnings: string[];
  owed: number;
}

export interface SettingInfo {
  name: string;
  value: unknown;
  about: string;
}

const Targeted = z.object({ target: Target });

export const projectMethods = {
  /** Gives consent, turns the project on and copies its backlog. No model is called. */
  'projects/on': method(Targeted).returns<{ project: ProjectInfo; history: Coverage; seated: boolean }>(),
  'projects/off': method(Targeted.extend({ all: z.boolean().optional() })).returns<{ project: ProjectInfo | null }>(),
  'projects/list': method(NoParams).returns<{ projects: ProjectInfo[] }>(),
  /** Joins the target's folder to another project, named by its folder, name or id. */
  'projects/link': method(
    Targeted.extend({ to: z.string().min(1), force: z.boolean().optional() }),
  ).returns<ProjectInfo>(),
  /** Assigns to the project the conversations that were held in some folder. */
  'projects/assign': method(
    Targeted.extend({ folder: z.string().min(1), remove: z.boolean().optional() }),
  ).returns<ProjectInfo>(),
  'projects/history': method(Targeted).returns<Coverage>(),
  /**
   * Follows the project's transcripts while it is on and this client is connected. With `catchUp`, turns that were
   * added while no client was attached are walked too.
   */
  'projects/attach': method(Targeted.extend({ catchUp: z.boolean().optional() })).returns(),
  'config/get': method(Targeted.extend({ name: z.string().optional() })).returns<{ settings: SettingInfo[] }>(),
  /** With no value, goes back to the default. With `scope: 'project'` in the target, sets it for that project alone. */
  'config/set': method(Targeted.extend({ name: z.string(), value: z.unknown().optional() })).returns<SettingInfo>(),
};
