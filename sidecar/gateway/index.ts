import { join } from 'node:path';
import type { Client } from '../core/clients';
import type { CheckedParams } from '../protocol/methods';
import type { Attention, Finding } from '../protocol/sidecar';
import type { Target } from '../protocol/method-schema';
import type { RecallServices } from '../recall';
import type { RunningGateways } from './running-gateways';
import { TurnLogs } from './turns/turn-log';
import { RequestLog } from './usage/request-log';

/**
 * The gateway's entry point. The proxy's code loads on first start, but forgetting a note purges the turn logs whether
 * or not a gateway is running.
 */
export function createGateway(core: RecallServices) {
  const { home, memories, targets, projects } = core;
  const folder = join(home, 'gateway');
  const logs = new TurnLogs(folder);
  const requests = new RequestLog(folder);
  let gateways: RunningGateways | undefined;
  memories.onErasure({
    noteForgotten: ({ id }) => logs.purge(id),
    secretsFound: (storeId, known) => logs.scrub(storeId, known),
  });

  async function runningIn(target: Target) {
    if (!gateways) return [];
    const { project } = await targets.place(target);
    return [...gateways.running].filter(([, { route }]) => projects.current(route.place).project === project);
  }

  async function attention(target: Target): Promise<Attention[]> {
    const [[, first] = []] = await runningIn(target);
    const failure = first && gateways?.relay.failures.get(projects.current(first.route.place).project);
    return failure
      ? [{ ...failure, message: `The gateway's last request went without memory. ${failure.message}` }]
      : [];
  }

  return {
    async start(params: CheckedParams<'gateway/start'>, client: Client) {
      const { RunningGateways } = await import('./running-gateways');
      return (gateways ??= new RunningGateways(core, logs, requests)).start(params, client);
    },
    async stop(target: Target): Promise<number> {
      const inProject = new Set((await runningIn(target)).map(([, running]) => running));
      return gateways?.stop((running) => inProject.has(running), 'asked') ?? 0;
    },
    usage(days?: number) {
      gateways?.relay.deferred.flush();
      return requests.usage((id) => projects.info(id).name, days);
    },
    busy: () => gateways?.relay.capture.busy ?? false,
    async finish(): Promise<void> {
      gateways?.stop(() => true, 'exiting');
      gateways?.relay.deferred.flush();
      await gateways?.relay.capture.finish();
    },
    attention,
    findings: async (target: Target): Promise<Finding[]> =>
      (await runningIn(target)).map(([url, { route }]): Finding => ({
        state: 'ok',
        detail: `Listening on ${new URL(url).host}, for ${route.upstream.origin}.`,
      })),
  };
}
