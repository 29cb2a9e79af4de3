import { keyOf } from '../../conversations/keys';
import { WaymarkError } from '../../protocol/errors';
import type { Input } from '../../protocol/notes';
import type { walkMethods } from '../../protocol/walks';
import { readTranscript } from '../../transcripts/read';
import { nothingWalked, walkNow, type ExplicitWalk } from '../../walker/explicit';
import { trailOf } from '../../walker/footprint';
import { openingBill } from '../../walker/request';
import type { Subject } from '../../walker/runs/runs';
import { worktreeOf } from '../../core/worktrees';
import type { Services } from '../services';
import { inputOf } from '../../core/client-input';
import type { HandlersOf } from './types';

export function walkHandlers(services: Services): HandlersOf<typeof walkMethods> {
  const { targets, memories, settings, seats, live, tailer, editorModels, guards, privacy, publish } = services;
  const toolsOf = (id: string) => settings.get('walk.tools', id);
  const read = (id: string, input: Input, signal: AbortSignal) =>
    readTranscript(inputOf(input), { shownTools: new Set(toolsOf(id)), signal });
  const pathOf = (input: Input) => ('path' in input ? input.path : undefined);

  /** The walk is dropped if memory is turned off, or the conversation is made private, while it goes on. */
  function walkFor(
    subject: Subject,
    order: Pick<ExplicitWalk, 'memory' | 'conversation' | 'distiller' | 'transcript' | 'folder'>,
    outer: AbortSignal,
  ) {
    const allowed = () => {
      subject.permission();
      privacy.requireOpen(order.conversation);
    };
    const tools = toolsOf(order.memory.id);
    return guards.during(allowed, outer, (signal) =>
      walkNow({ ...order, tools, publish, label: subject.project.id, signal }),
    );
  }

  return {
    'walk/extract': async ({ target, input, distiller: name }, { signal }) => {
      const subject = await targets.forExplicitWalk(target);
      const distiller = await seats.named(name ?? seats.seated() ?? 'builtin');
      const { transcript, warnings } = await read(subject.address.id, input, signal);
      const folder = (await worktreeOf(services, target))?.folder;
      if (transcript) privacy.requireOpen(keyOf(transcript, pathOf(input)));
      return memories.use(subject.address, async (memory) => {
        if (!transcript) return { ...nothingWalked(openingBill(distiller)), warnings };
        const { key: conversation } = memory.catalogue.keep(transcript, pathOf(input));
        return {
          ...(await walkFor(subject, { memory, conversation, distiller, transcript, folder }, signal)),
          warnings,
        };
      });
    },
    'walk/sleep': async ({ target, conversation: name }, { signal }) => {
      const subject = await targets.forExplicitWalk(target);
      return memories.use(subject.address, async (memory) => {
        await tailer.refreshIfOn(memory);
        const conversation = name === undefined ? memory.catalogue.all().at(-1) : memory.catalogue.named(name);
        if (!conversation) {
          throw new WaymarkError(
            'not-found',
            'This project has no conversation yet. "waymark on" brings in its history.',
          );
        }
        const distiller = await seats.forConversation(conversation, memory.id);
        return walkFor(subject, { memory, conversation: conversation.key, distiller }, signal);
      });
    },
    'walk/wake': async ({ target, input, event, model }, { signal }) => {
      if (target.db !== undefined)
        throw new WaymarkError('bad-usage', 'A store file keeps no text to walk later. Use "waymark extract".');
      const { address } = await targets.forIngest(target);
      const { transcript, warnings } = await read(address.id, input, signal);
      if (!transcript) return { conversation: null, warnings };
      await memories.use(address, (memory) =>
        live.report(memory, transcript, { path: pathOf(input), model, forced: event !== 'reply' }),
      );
      return { conversation: transcript.id, warnings };
    },
    'walk/trail': ({ target, limit }) =>
      targets.read(target, (memory) => ({ chips: memory ? trailOf(memory, limit) : [] })),
    'editor/models': ({ models }, { client }) => {
      client.editorModels = models;
      tailer.catchUp();
      return null;
    },
    'editor/text': ({ call, text }) => {
      editorModels.heard(call, text);
      return null;
    },
  };
}
