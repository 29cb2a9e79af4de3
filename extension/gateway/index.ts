import * as vscode from 'vscode';
import { failureOf } from '../../sidecar/protocol/errors';
import type { GatewayInfo } from '../../sidecar/protocol/gateway';
import type { Target } from '../../sidecar/protocol/method-schema';
import { registerCommands, requireTarget, type ExtensionParts } from '../commands/registration';
import { askText, notifyProblem, notify } from '../commands/dialogs';
import { plainLabel } from '../plain-text';
import { withLead } from '../../webview/shared/fixes';

const LAST_UPSTREAM = 'gateway.upstream';
const COPY = 'Copy Base URL';

export function registerGateway({ host }: ExtensionParts): void {
  const { subscriptions, workspaceState } = host.context;
  /** The gateways that this window started, by URL. They end with it. */
  const started = new Map<string, { target: Target; gateway: GatewayInfo }>();

  async function startAgain(): Promise<void> {
    for (const [url, { target, gateway }] of started) {
      const { upstream, port } = gateway;
      await host.request('gateway/start', { target, upstream, port }).catch((error: unknown) => {
        const failure = failureOf(error);
        if (failure.code === 'sidecar-unavailable') return;
        started.delete(url);
        notifyProblem(withLead('The gateway has stopped.', failure));
      });
    }
  }

  subscriptions.push(
    host.onConnect(() => void startAgain()),
    host.on('gateway/stopped', ({ url, because }) => because === 'asked' && started.delete(url)),
  );

  registerCommands(host, {
    async startGateway() {
      const target = requireTarget(host);
      const upstream = await askText('Start the Gateway', 'The base URL that your client would otherwise use', {
        value: workspaceState.get<string>(LAST_UPSTREAM),
        placeHolder: 'https://api.openai.com/v1',
      });
      const gateway = await host.request('gateway/start', { target, upstream });
      started.set(gateway.url, { target, gateway });
      await workspaceState.update(LAST_UPSTREAM, gateway.upstream);
      void vscode.window
        .showInformationMessage(plainLabel(describe(gateway)), COPY)
        .then((chosen) => chosen && vscode.env.clipboard.writeText(gateway.url));
      return gateway;
    },

    async stopGateway() {
      const { stopped } = await host.request('gateway/stop', { target: requireTarget(host) });
      notify(stopped > 0 ? 'The gateway has stopped.' : 'No gateway is running for this project.');
    },
  });
}

function describe({ project, port, off, movedFrom }: GatewayInfo): string {
  return [
    `The gateway for ${project.name} is listening on port ${port} while this window is open.`,
    movedFrom && `Port ${movedFrom} is in use, so its URL has changed.`,
    off && 'Memory is off here, so requests pass through unchanged.',
  ]
    .filter(Boolean)
    .join(' ');
}
