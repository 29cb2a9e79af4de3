import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { CallTiming } from '../../sidecar/models/calls/timeouts';
import { createModels } from '../../sidecar/models/models';
import { Settings } from '../../sidecar/projects/settings';
import type { ModelFields } from '../../sidecar/protocol/models';
import { MACHINE_FORMAT } from '../../sidecar/store/machine-format';
import { openStore } from '../../sidecar/store/open';
import type { BillingContext } from '../../sidecar/models/billing/meter';
import type { DistilRequest, Turn } from '../../sidecar/walker/distiller';
import { modelDistiller } from '../../sidecar/walker/model';
import { scratchFolder } from '../support/scratch';
import { scriptedModel, type Step } from '../support/scripted-model';

export const PROTOCOLS = ['openai', 'anthropic'] as const;
export const KEY = 'made-up-Zq81xKw4Lr07pTv5Yb2n';
export const NOTE = { name: 'queue', body: 'Jobs go through RabbitMQ 3.13.' };

export function turn(number: number, said: string, reply = 'Understood.'): Turn {
  const message = (role: 'user' | 'assistant', text: string) => ({ id: role + number, key: role + number, role, text });
  return { number, messages: [message('user', said), message('assistant', reply)] };
}

export function request(fields: Partial<DistilRequest> = {}): DistilRequest {
  const turns = [turn(1, 'We are moving the job queue over to RabbitMQ 3.13 this week.')];
  return { background: [], turns, related: () => [], mayWait: false, ...fields };
}

export function context(fields: Partial<BillingContext> = {}): BillingContext {
  return { purpose: 'explicit', project: 'shop', signal: new AbortController().signal, ...fields };
}

/** Models over a real store in a scratch home, with a clock that the test moves and no waits between retries. */
export async function openModels(timing: Partial<CallTiming> = {}, home = scratchFolder()) {
  const clock = { now: new Date(2026, 2, 4, 12).getTime() };
  const machine = await openStore(join(home, 'machine.db'), MACHINE_FORMAT);
  let open = true;
  const close = () => {
    if (open) machine.close();
    open = false;
  };
  onTestFinished(close);
  const settings = new Settings(machine);
  const now = () => clock.now;
  const models = createModels({ machine, settings, home, now, timing: { backoffMs: [0, 0], ...timing } });
  const distil = async (who: Partial<BillingContext> = {}, what: Partial<DistilRequest> = {}, name = 'm') =>
    (await modelDistiller(models, name)).distil(request(what), context(who));
  return { home, clock, settings, models, distil, close, total: () => models.usage().total };
}

/** The same, with a model "m" at a scripted endpoint. */
export async function withModel(fields: Partial<ModelFields>, steps: Step[] = [], timing: Partial<CallTiming> = {}) {
  const server = await scriptedModel(...steps);
  const opened = await openModels(timing);
  await opened.models.add({ name: 'm', baseUrl: server.url, model: 'small-1', ...fields });
  return { ...opened, server };
}
