import * as z from 'zod';
import { AgentEnvironment } from './agent-seats';
import type { Build } from './build';
import type { Failure } from './errors';
import type { Fix } from './fixes';
import { AGENTS } from './kinds';
import type { OffReason, ProjectInfo } from './projects';
import type { RunState } from './runs';
import { method, NoParams, Target } from './method-schema';

export interface Welcome extends Build {
  pid: number;
  /** Environment variables that hold models' keys. The client sends those that it has, with `models/keys`. */
  keyVariables: string[];
}

/** A problem that the user should deal with. */
export interface Attention {
  code: Failure['code'] | 'disputed' | 'archived' | 'missed' | 'new-hooks' | 'replaced-folder' | 'rules-outdated';
  message: string;
  fix?: Fix;
}

export interface Status {
  pid: number;
  version: string;
  home: string;
  consent: boolean;
  /** Null for a folder that has no memory yet. */
  project: ProjectInfo | null;
  on: boolean;
  off?: OffReason;
  notes: number;
  episodes: number;
  /** The project's standing rules that the person has not reviewed. */
  newRules: number;
  conversations: number;
  owed: number;
  /** Turns said since memory was turned on that no walk has taken yet. */
  waitingTurns: number;
  walking: boolean;
  seats: { primary: string; secondary: string };
  /** The active run, whichever project's it is, else this project's last. */
  run: RunState | null;
  /** Everything that is wrong now, each with a fix. Clients show it, and keep no list of their own. */
  attention: Attention[];
}

/** One result of a health check. */
export interface Finding {
  state: 'ok' | 'warning' | 'failed';
  detail: string;
  fix?: Fix;
}

/** A finding with the name of the check that made it. */
export interface Check extends Finding {
  name: string;
}

/** Proxies' URLs, and the hosts that are reached directly as in `NO_PROXY`. Each may be empty. */
export const ProxySettings = z.object({ https: z.string(), http: z.string(), bypass: z.string() });
export type ProxySettings = z.infer<typeof ProxySettings>;

export const sidecarMethods = {
  /** Every client's first call. Its shape never changes, since any two versions must be able to exchange it. */
  'sidecar/hello': method(
    z.object({
      /** Only windows and commands keep a run alive. */
      client: z.enum(['window', 'command', 'background']),
      /** Where the client's environment says that agents keep their history. Recorded only once there is consent. */
      historyFolders: z.array(z.object({ agent: z.enum(AGENTS), path: z.string().min(1) })).default([]),
      /** The client's proxy, if it has one. It is kept in memory only, since its URL may hold a password. */
      proxy: ProxySettings.optional(),
      /** Where to find the agents' programs and logins, for agent seats. */
      agents: AgentEnvironment.optional(),
    }),
  ).returns<Welcome>(),
  /** Asks the sidecar to finish what it is doing and exit. */
  'sidecar/stop': method(NoParams).returns<{ pid: number }>(),
  'sidecar/status': method(z.object({ target: Target })).returns<Status>(),
  'sidecar/doctor': method(z.object({ target: Target })).returns<{ checks: Check[] }>(),
};
