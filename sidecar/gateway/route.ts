import type { Steadying } from './rewriting/rewrite';
import type { Place } from '../projects/places';
import type { Target } from '../protocol/table';
import type { Core } from '../core/core';

/** What a token stands for. */
export interface Route {
  target: Target;
  place: Place;
  /** The top of the working tree that it was started in. */
  root: string;
  upstream: URL;
}

/** The switches and settings that govern a route just now. */
export interface Policy {
  project: string;
  /** Held to the token's project, whatever happens to the folder. */
  target: Target;
  on: boolean;
  steadying: Steadying;
  deadlineMs: number;
  time: boolean;
  borrowKey: boolean;
  /** Absent while reuse is off. */
  reuseSeconds?: number;
}

/** Gives a route's policy, and reads it afresh only after the machine's store has changed. */
export function policies({ machine, projects, switches, settings, targets }: Core): (route: Route) => Policy {
  let known = new WeakMap<Route, Policy>();
  machine.onCommit(() => (known = new WeakMap()));

  function read({ target, place: started, upstream }: Route): Policy {
    const place = projects.current(started);
    const { project } = place;
    const attribution = settings.get('gateway.attribution', project);
    return {
      project,
      target: targets.at(target, place),
      on: switches.offReason(place) === undefined,
      steadying: {
        attribution: attribution === 'auto' ? upstream.hostname !== 'api.anthropic.com' : attribution === 'strip',
        tools: settings.get('gateway.tools', project),
        breakpoints: settings.get('gateway.breakpoints', project),
      },
      deadlineMs: settings.get('recall.deadlineMs', project),
      time: settings.get('gateway.time', project),
      borrowKey: settings.get('gateway.borrowKey', project),
      reuseSeconds: settings.get('gateway.reuse', project) ? settings.get('gateway.reuseSeconds', project) : undefined,
    };
  }

  return (route) => {
    const policy = known.get(route) ?? read(route);
    known.set(route, policy);
    return policy;
  };
}
