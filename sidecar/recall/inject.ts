import type { Standing } from '../protocol/evidence';
import type { CheckedParams } from '../protocol/methods';
import type { Recalled } from '../protocol/recall';
import type { Target } from '../protocol/table';
import { choose, considered } from './choosing';
import { gather } from './recall';
import { each } from './search';
import { standingNotes } from './standing';
import type { RecallServices } from '.';
import { Conversing } from './conversation-recall';
import { Recording } from './recall-logger';
import { inScene, knownFromInstructions, stillHeld, whereabouts } from './recall-context';

/** Explicit recall, for a user's own harness. It needs no set-up and has no deadline, so timing cannot change it. */
export async function inject(
  core: RecallServices,
  params: CheckedParams<'recall/inject'>,
): Promise<{ results: Recalled[] }> {
  const { targets, settings, recallLogs, ranker } = core;
  const { target, queries, retriever, start = false } = params;
  if (await targets.turnedOff(target))
    return { results: queries.map(() => ({ outcome: 'off', block: '', notes: [] })) };

  return inScene(core, params, (scene) => {
    const budgetBytes = params.budgetBytes ?? settings.get('recall.budgetBytes', scene.id);
    const shadow = params.shadow ?? settings.get('recall.shadow', scene.id);
    const conversation =
      params.conversation === undefined ? undefined : { source: 'plain' as const, id: params.conversation };
    const where = whereabouts(scene, params.openFiles);
    const always = conversation ? [] : standingNotes(scene.own, start ? 'all' : 'pinned');
    const known = start ? knownFromInstructions(scene) : undefined;

    return each(queries, async (text, at) => {
      const conversing =
        conversation && new Conversing(recallLogs, scene, conversation, { compacted: start && at === 0, shadow });
      const query = conversing?.stored?.private ? '' : text;
      const recording = new Recording(core, {
        project: scene.id,
        conversation,
        event: 'inject',
        query,
        shadow,
        budgetBytes,
      });
      const standing = conversing?.standing() ?? { standing: always, starting: start };
      const gathered = await gather(ranker, {
        ...scene,
        ...standing,
        queries: text.trim() === '' ? [] : [{ text, retriever, ...where }],
      });
      const choice =
        conversing?.give(gathered.candidates, budgetBytes, true) ??
        choose(stillHeld(scene, gathered.candidates), budgetBytes, known);
      // The log id is dropped, so that the same query always gives the same result.
      const { id, ...recalled } = recording.chose(choice, gathered);
      return recalled;
    });
  });
}

/** The standing notes that a new conversation would get. Nothing is logged. */
export function standing(core: RecallServices, target: Target): Promise<Standing> {
  return inScene(core, { target }, async (scene) => {
    const { candidates } = await gather(core.ranker, {
      ...scene,
      queries: [],
      standing: standingNotes(scene.own, 'all'),
      starting: true,
    });
    const { block, given, passedOver } = choose(
      candidates,
      core.settings.get('recall.budgetBytes', scene.id),
      knownFromInstructions(scene),
    );
    return { block, notes: given.map(({ note }) => note), passedOver: passedOver.map(considered) };
  });
}
