import * as z from 'zod/mini';
import type { Params } from '../../sidecar/protocol/methods';
import { describeFootprint, plural } from '../../sidecar/wording/format';
import { describeUndo } from '../../sidecar/wording/runs';
import { seatInSentence } from '../../webview/shared/labels';
import { requireTarget, type Commands, type ExtensionParts } from './registration';
import { offerRedo } from './choose-distiller';
import { confirm, notify, withProgress } from './dialogs';
import { askForBudget } from './run-questions';

const flag = z.optional(z.boolean());
const Selection = z.object({ redo: flag, onlyBuiltin: flag, missed: flag });

const REDO_DETAIL = 'The notes that the walker made from them are replaced. Your own stay, and the run can be undone.';

export function runCommands({ host, panel }: ExtensionParts): Commands {
  const control = (action: Params<'run/control'>['action']) => () =>
    host.request('run/control', { action, conversation: host.status()?.run?.current?.conversation.id });

  async function continueRun() {
    const target = requireTarget(host);
    const plan = await withProgress('Pricing what is left', (signal) =>
      host.request('run/planRest', { target }, signal),
    );
    const question = `Continue with ${plural(plan.conversations, 'conversation')} and ${seatInSentence(plan.distiller)}?`;
    const budget = await askForBudget(host, target, plan, question);
    await host.request('run/continue', { target, ...budget, pricedFor: plan.distiller, interactive: true });
    panel.open();
  }

  return {
    async ingest(argument) {
      const target = requireTarget(host);
      const selection = Selection.safeParse(argument).data ?? {};
      const { redo, missed } = selection;
      const plan = await withProgress('Counting what is owed', (signal) =>
        host.request('run/plan', { target, ...selection }, signal),
      );
      if (plan.owed === 0) {
        const { run, conversations } = host.status() ?? {};
        const next = run?.controls.includes('continue')
          ? { label: 'Continue the Last Run…', command: 'waymark.resumeRun' }
          : { label: 'Ingest Again…', command: 'waymark.ingest', argument: { redo: true } };
        if (redo || conversations === 0) notify('This project has no conversation to ingest.');
        else if (!(await offerRedo(host))) notify('Every conversation that was found has been ingested.', next);
        return;
      }
      const question = `Ingest ${missed ? 'what was missed in ' : ''}${plural(plan.owed, 'conversation')}${redo ? ' again' : ''} with ${seatInSentence(plan.distiller)}?`;
      const budget = await askForBudget(host, target, plan, question, redo ? REDO_DETAIL : undefined);
      await host.request('run/start', {
        target,
        ...selection,
        ...budget,
        pricedFor: plan.distiller,
        interactive: true,
      });
      panel.open();
    },

    pauseRun: control('pause'),
    restartConversation: control('restart'),
    skipConversation: control('skip'),
    stopRun: control('stop'),
    resumeRun: () => (host.status()?.run?.active ? control('resume')() : continueRun()),
    dismissRun: () => host.request('run/dismiss', { target: requireTarget(host) }),

    async undoRun() {
      const target = requireTarget(host);
      await confirm(
        'Undo the last run that filed anything?',
        'The notes that it filed are taken back, and those that it replaced return. Your own notes stay.',
        'Undo Run',
      );
      notify(describeUndo(await host.request('run/undo', { target })));
    },

    async sleep() {
      const target = requireTarget(host);
      const walked = await withProgress('Filing the latest conversation', (signal) =>
        host.request('walk/sleep', { target }, signal),
      );
      const filed = describeFootprint(walked.footprint);
      if (filed) notify(`Filed the latest conversation: ${filed}.`);
      else if (walked.ingested > 0) notify('The latest conversation has nothing new to keep.');
      else notify('No turn is waiting to be filed.');
    },
  };
}
