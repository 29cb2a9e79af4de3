import * as z from 'zod/mini';
import type { Params } from '../../sidecar/protocol/methods';
import { describeBill, describeFootprint, plural } from '../../sidecar/wording/format';
import { seatInSentence } from '../../webview/shared/labels';
import { requireTarget, type Commands, type ExtensionParts } from './registration';
import { offerRedo } from './choose-distiller';
import { confirm, notify, withProgress } from './dialogs';

const flag = z.optional(z.boolean());
const Selection = z.object({ redo: flag, onlyBuiltin: flag, missed: flag });

export function runCommands({ host, panel }: ExtensionParts): Commands {
  const control = (action: Params<'run/control'>['action']) => () => host.request('run/control', { action });

  return {
    async ingest(argument) {
      const target = requireTarget(host);
      const { redo = false, onlyBuiltin, missed } = Selection.safeParse(argument).data ?? {};
      const { owed, estimate, distiller } = await withProgress('Counting what is owed', (signal) =>
        host.request('run/plan', { target, redo, onlyBuiltin, missed }, signal),
      );
      if (owed === 0) {
        const again = { label: 'Ingest Again…', command: 'waymark.ingest', argument: { redo: true } };
        if (redo || host.status()?.conversations === 0) notify('This project has no conversation to ingest.');
        else if (!(await offerRedo(host)))
          notify('Nothing is owed. Every conversation that was found has been ingested.', again);
        return;
      }
      if (redo || estimate.calls > 0) {
        const replaced =
          'The notes that the walker made from them are replaced. Your own stay, and the run can be undone.';
        await confirm(
          `Ingest ${missed ? 'what was missed in ' : ''}${plural(owed, 'conversation')}${redo ? ' again' : ''} with ${seatInSentence(distiller)}?`,
          `${redo ? `${replaced}\n\n` : ''}Expected bill: ${describeBill(estimate)}.`,
          'Ingest',
        );
      }
      await host.request('run/start', { target, redo, onlyBuiltin, missed, interactive: true });
      panel.open();
    },

    pauseRun: control('pause'),
    restartConversation: control('restart'),
    skipConversation: control('skip'),
    stopRun: control('stop'),

    async resumeRun() {
      if (host.status()?.run?.active) await control('resume')();
      else await host.request('run/continue', { target: requireTarget(host), interactive: true });
    },

    async undoRun() {
      const target = requireTarget(host);
      await confirm(
        'Undo the last run that filed anything?',
        'The notes that it filed are taken back, and its conversations are owed again. Your own notes stay.',
        'Undo Run',
      );
      const { notes, run } = await host.request('run/undo', { target });
      notify(
        `Undid the run, which had touched ${plural(notes, 'note')}. Owed now: ${plural(run.tally.owed, 'conversation')}.`,
      );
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
