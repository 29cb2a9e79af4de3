import { createContext } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import { failureOf, type Failure } from '../sidecar/protocol/errors';
import type { Params, Result } from '../sidecar/protocol/methods';
import type { Status } from '../sidecar/protocol/sidecar';
import type { Target } from '../sidecar/protocol/method-schema';
import { request } from './extension-api';
import type { ViewMethod, WindowState } from './shared/messages';

/**
 * After a load, a view waits this multiple of its duration before the next, so that it never keeps the sidecar busy.
 */
const THROTTLE_FACTOR = 4;
const MAX_THROTTLE_MS = 2000;

export interface Project extends Pick<WindowState, 'folders' | 'problems' | 'revision' | 'filesRevision'> {
  name: string;
  target: Target;
  status: Status;
}

export const ProjectContext = createContext<Project | undefined>(undefined);

export function useProject(): Project {
  const project = useContext(ProjectContext);
  if (!project) throw new Error('A view was drawn with no project');
  return project;
}

export interface LoadState<T> {
  /** The last result, kept while the next one loads. Absent before the first, and while `key` is undefined. */
  data?: T;
  failure?: Failure;
}

/** Loads at once when `key` changes, and with throttling when `freshness` does. One load runs at a time. */
export function useLoad<T>(load: (last?: T) => Promise<T>, key: string | undefined, freshness: unknown): LoadState<T> {
  const [loaded, setLoaded] = useState<LoadState<T>>({});
  const job = useRef<{ load: typeof load; last?: T; key?: string; busy?: boolean; due?: boolean; wake?: () => void }>({
    load,
  }).current;
  job.load = load;

  async function work() {
    job.busy = true;
    while (job.due) {
      job.due = false;
      const [startedAt, startedFor] = [performance.now(), job.key];
      try {
        job.last = await job.load(job.last);
        setLoaded({ data: job.last });
      } catch (error) {
        setLoaded({ data: job.last, failure: failureOf(error) });
      }
      if (job.key !== startedFor) continue;
      await new Promise<void>((resolve) => {
        job.wake = resolve;
        setTimeout(resolve, Math.min(MAX_THROTTLE_MS, (performance.now() - startedAt) * THROTTLE_FACTOR));
      });
    }
    job.busy = false;
  }

  useEffect(() => {
    if (job.key !== key) job.wake?.();
    job.key = key;
    job.due = key !== undefined;
    if (!job.busy) void work();
    return () => void (job.due = false);
  }, [key, freshness]);

  return key === undefined ? {} : loaded;
}

/** Keeps a sidecar method's result up to date. With no params it makes no request. */
export function useQuery<M extends ViewMethod>(
  method: M,
  params: Params<M> | undefined,
  freshness?: unknown,
): LoadState<Result<M>> {
  const { revision } = useProject();
  const load = () => (params ? request(method, params) : Promise.reject(new Error('Nothing was asked')));
  return useLoad(load, JSON.stringify(params), freshness ?? revision);
}

/**
 * Runs a button's action, and tracks whether it is busy and its last failure. The failure is dropped when the project's
 * switch or a seat changes, since that may have been its cause.
 */
export function useAction() {
  const [state, setState] = useState<{ busy?: boolean; failure?: Failure }>({});
  const { on, seats } = useProject().status;
  useEffect(() => setState(({ busy }) => ({ busy })), [on, seats.primary, seats.secondary]);
  function perform(work: () => Promise<unknown>): void {
    setState({ busy: true });
    work().then(
      () => setState({}),
      (error: unknown) => setState({ failure: failureOf(error) }),
    );
  }
  return { ...state, perform };
}
