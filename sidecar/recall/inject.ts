import { InstructionFiles } from '../instructions/instruction-files';
import { undeliveredInstructions } from '../instructions/render';
import type { StandingNotes } from '../protocol/evidence';
import type { CheckedParams } from '../protocol/methods';
import type { Recalled } from '../protocol/recall';
import { withoutPrivate } from '../text/private-text';
import { budgetFor, withinBytes } from './block-builder';
import { selectNotes, toConsidered } from './select-notes';
import { findCandidates } from './find-candidates';
import { answerEach } from './search-notes';
import { standingNotes } from './standing-notes';
import type { RecallServices } from '.';
import { ConversationRecall } from './conversation-recall';
import { RecallLogger } from './log/recall-logger';
import { withRecallContext, knownFromInstructions, withoutForgotten, locationHints } from './recall-context';

/** Explicit recall, for a user's own harness. It needs no set-up and has no deadline, so timing cannot change it. */
export async function inject(
  core: RecallServices,
  params: CheckedParams<'recall/inject'>,
): Promise<{ results: Recalled[] }> {
  const { targets, settings, recallLogs, ranker } = core;
  const { target, retriever, start = false } = params;
  const queries = params.queries.map((query) => withoutPrivate(query));
  if (await targets.turnedOff(target))
    return { results: queries.map(() => ({ outcome: 'off', block: '', notes: [] })) };

  return withRecallContext(core, params, (context) => {
    const shadow = params.shadow ?? settings.get('recall.shadow', context.id);
    const conversation =
      params.conversation === undefined ? undefined : { source: 'plain' as const, id: params.conversation };
    const where = locationHints(context, params.openFiles);
    const always = conversation ? [] : standingNotes(context.ownMemories, start ? 'all' : 'pinned');
    const known = start ? knownFromInstructions(context) : undefined;

    return answerEach(queries, async (text, at) => {
      const conversationRecall =
        conversation &&
        new ConversationRecall(recallLogs, context, conversation, { compacted: start && at === 0, shadow });
      const query = conversationRecall?.stored?.private ? '' : text;
      const standing = conversationRecall?.standingSearch() ?? { standing: always, starting: start };
      const budget = budgetFor(settings, context.id, { ...params, starting: standing.starting });
      const logger = new RecallLogger(core, {
        project: context.id,
        conversation,
        event: 'inject',
        query,
        shadow,
        budgetBytes: budget.totalBytes,
      });
      const found = await findCandidates(ranker, {
        ...context,
        ...standing,
        budgetBytes: budget.totalBytes,
        queries: text.trim() === '' ? [] : [{ text, retriever, ...where }],
      });
      const selection =
        conversationRecall?.deliverNotes(found.candidates, budget, true) ??
        selectNotes(withoutForgotten(context, found.candidates), budget, known);
      // The log id is dropped, so that the same query always gives the same result.
      const { id, ...recalled } = logger.succeeded(selection, found);
      return recalled;
    });
  });
}

/** The briefing that a new conversation would get, or with `all`, one that has no limit. Nothing is logged. */
export function previewBriefing(
  core: RecallServices,
  { target, all, agent }: CheckedParams<'recall/standing'>,
  roomBytes = Infinity,
): Promise<StandingNotes> {
  return withRecallContext(core, { target }, async (context) => {
    const budgetWithin = (bytes: number) =>
      all ? withinBytes(Infinity) : budgetFor(core.settings, context.id, { starting: true, roomBytes: bytes });
    // The person's instructions go first, in the same room.
    const instructions = agent
      ? new InstructionFiles(core.home, (await core.targets.place(target)).project).active()
      : [];
    const budget = budgetWithin(
      roomBytes - Buffer.byteLength(undeliveredInstructions(instructions, {}, roomBytes).text),
    );
    const { candidates } = await findCandidates(core.ranker, {
      ...context,
      queries: [],
      standing: standingNotes(context.ownMemories, 'all'),
      starting: true,
      budgetBytes: budgetWithin(roomBytes).totalBytes,
    });
    const { block, selected, passedOver } = selectNotes(candidates, budget, knownFromInstructions(context, agent));
    return {
      block,
      budgetBytes: core.settings.get('recall.briefingBytes', context.id),
      notes: selected.map(({ note }) => note),
      passedOver: passedOver.map(toConsidered),
    };
  });
}
