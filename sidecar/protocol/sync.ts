import * as z from 'zod';
import type { Failure } from './errors';
import { ERASURES, type NoteKind } from './kinds';
import { setting, whole } from './setting';
import { method, Target } from './method-schema';

export interface LinkHealth {
  /** Why the last attempt failed. */
  failure?: Failure;
  retryAt?: string;
}

export interface ServerStatus extends LinkHealth {
  /** The role, host and database. Never the password. */
  where: string;
  schema: string;
  /** When this project last synced with it. */
  syncedAt?: string;
  /** This project's changes that have not been uploaded yet. */
  waiting: number;
  /** Records that could not be decrypted and were skipped. */
  unreadable: number;
}

export interface SyncStatus {
  localOnly: boolean;
  /** Whether memory sync and backup are on for this project. */
  memory: boolean;
  backup: boolean;
  /** False while memory is not on for the project. It then uploads nothing, and fetches only when asked. */
  automatic: boolean;
  /** `matchable` is false for a project with no remote and no name, which another machine finds only by joining it. */
  server: (ServerStatus & { recognisedBy: string; matchable: boolean; backedUp: number }) | null;
  team: (ServerStatus & { space: string; author: string; shared: number; received: number }) | null;
  /** The erasures of this project and of user scope that have yet to reach a server or a team. */
  pending: Failure[];
}

/** Part of the result of a method that erases something. `pending` is absent once no server has a copy. */
export interface PendingErasures {
  pending?: Failure[];
}

const SetupChoices = z.object({ memory: z.boolean().optional(), backup: z.boolean().optional() });
export type SetupChoices = z.infer<typeof SetupChoices>;

/** What a setup would upload. */
export interface SetupPlan {
  localOnly: boolean;
  /** What would hold for projects that are turned on later. */
  memory: boolean;
  backup: boolean;
  /** User scope and projects. */
  going: { name: string; folder?: string; notes: number; memory: boolean; backup: boolean }[];
  /** The names of the projects that are off or kept out. */
  staying: string[];
}

/** A project on the server that this one could join. */
export interface ServerProject {
  id: string;
  /** Its name on the machine that uploaded it. Version 0.1.0 recorded none. */
  name?: string;
  /** Whether it has this project's first commit or path. */
  similar: boolean;
  /** The names of a few of its notes. */
  sampleNotes: string[];
}

/** Counts of records: a note with its versions, or a walk. */
export interface RecordCounts {
  sent: number;
  received: number;
}

export interface Synced extends RecordCounts {
  /** Conversations that were uploaded. */
  backedUp: number;
  /** Problems that did not stop the sync, such as another project's failure. */
  failures: Failure[];
  /** The same problems as plain text, each with its fix. */
  warnings: string[];
}

/** Counts of conversations. The fields after `unchanged` count those that were skipped, by reason. */
export interface BackupResult {
  total: number;
  copied: number;
  unchanged: number;
  /** A reply was still arriving. */
  replying: number;
  private: number;
  deleted: number;
  damaged: number;
}

export interface SharedNote {
  name: string;
  description: string;
  body: string;
  kind: NoteKind;
  date: string;
  author: string;
  own: boolean;
  /** True when the walker or an agent has changed it here since it was shared. */
  outdated: boolean;
}

export interface SyncProgress {
  project: string;
  task: 'memory' | 'upload' | 'restore';
  done: number;
  total?: number;
}

export type Erase = (typeof ERASURES)[number];

const Targeted = z.object({ target: Target });
const ServerParams = Targeted.extend({ url: z.string(), passphrase: z.string() });
const NoteNamesParams = Targeted.extend({ names: z.array(z.string()).min(1) });
const Identifier = z
  .string()
  .regex(/^(?!pg_)[a-z0-9_]{1,48}$/, 'use up to 48 lower-case letters, digits and underscores');

/** A share is saved locally even if the server cannot be reached. `failure` then says why it has not been uploaded. */
export interface Shared {
  names: string[];
  failure?: Failure;
}

export const syncMethods = {
  /** What `sync/setup` would upload. Contacts no server. `overriding` is a project whose own settings give way to the choices. */
  'sync/plan': method(SetupChoices.extend({ overriding: Target.optional() })).returns<SetupPlan>(),
  /**
   * Turns Local only off. It is refused without `yes`, which says that the person has agreed to the plan. At the first
   * setup, `memory` is on unless it is given. `created` is true for a new space.
   */
  'sync/setup': method(
    ServerParams.extend({ ...SetupChoices.shape, schema: Identifier.default('waymark'), yes: z.boolean().optional() }),
  ).returns<SyncStatus & { created: boolean }>(),
  'sync/projects': method(Targeted).returns<{ projects: ServerProject[] }>(),
  /** Merges this project with one on the server, given by its id or name. */
  'sync/join': method(Targeted.extend({ project: z.string().min(1) })).returns<Synced>(),
  /** Gives this project a place of its own on the server. */
  'sync/separate': method(Targeted).returns<Synced>(),
  'sync/now': method(Targeted).returns<Synced>(),
  /** Contacts no server. */
  'sync/status': method(Targeted).returns<SyncStatus>(),
  /** Returns to Local only, and leaves every team. */
  'sync/leave': method(Targeted.extend({ erase: z.enum(ERASURES) })).returns<{ erased: Erase } & PendingErasures>(),
  'sync/upload': method(Targeted).returns<BackupResult>(),
  'sync/restore': method(Targeted).returns<BackupResult>(),
  'team/join': method(ServerParams.extend({ space: Identifier, author: z.string().trim().min(1).max(60) })).returns<
    SyncStatus & { created: boolean }
  >(),
  'team/leave': method(Targeted.extend({ erase: z.boolean() })).returns<{ erased: boolean }>(),
  'team/share': method(NoteNamesParams).returns<Shared>(),
  'team/unshare': method(NoteNamesParams).returns<Shared>(),
  'team/list': method(Targeted).returns<{ notes: SharedNote[] }>(),
};

export const syncSettings = {
  'sync.localOnly': setting(
    z.boolean(),
    true,
    'Contact no sync server, true or false. It does not stop calls to the models that you chose. Turning it on here leaves your uploads; "sync leave" can erase them',
  ),
  'sync.memory': setting(z.boolean(), false, 'Sync notes and the ledger with your server, true or false', true),
  'sync.backup': setting(z.boolean(), false, 'Back up conversations to your server, true or false', true),
  'sync.name': setting(
    z.string().trim().max(200),
    '',
    'The name that matches a project with no remote across your machines',
    true,
  ),
  'sync.pollSeconds': setting(whole(1, 86_400), 60, "Seconds between looks for other machines' changes, 1 to 86400"),
};

export interface SyncEvents {
  'sync/progress': SyncProgress;
}
