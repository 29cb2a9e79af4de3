import type { Core } from '../core/core';
import { standingOf, type Place } from '../projects/places';
import type { Target } from '../protocol/method-schema';
import type { RewriteOptions } from './rewriting/rewrite';

/** The project and upstream that a gateway's token selects. */
export interface Route {
  target: Target;
  place: Place;
  /** The root of the working tree in which the gateway was started. */
  root: string;
  upstream: URL;
}

/** The switches and settings that currently apply to a route. */
export interface RoutePolicy {
  project: string;
  /** Pinned to the token's project, even if the folder later resolves to another. */
  target: Target;
  on: boolean;
  rewriteOptions: RewriteOptions;
  deadlineMs: number;
  time: boolean;
  borrowKey: boolean;
  /** Absent while reuse is off. */
  reuseSeconds?: number;
}

/** Returns a policy reader that caches its results until the machine store changes, or the folder is replaced. */
export function createPolicyReader({
  machine,
  projects,
  switches,
  settings,
  targets,
}: Core): (route: Route) => RoutePolicy {
  let cache = new WeakMap<Route, { place: Place; policy: RoutePolicy }>();
  machine.onCommit(() => (cache = new WeakMap()));

  function read({ target, upstream }: Route, place: Place): RoutePolicy {
    const { project } = place;
    const attribution = settings.get('gateway.attribution', project);
    return {
      project,
      target: targets.withPlace(target, place),
      on: switches.offReason(place) === undefined,
      rewriteOptions: {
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
    const cached = cache.get(route);
    if (cached && standingOf(cached.place) !== 'replaced') return cached.policy;
    const place = projects.current(route.place);
    // A fresh clone of the same repository counts again once it has been located.
    if (standingOf(place) === 'replaced') projects.find({ cwd: place.folder }).catch(() => undefined);
    const policy = read(route, place);
    cache.set(route, { place, policy });
    return policy;
  };
}
