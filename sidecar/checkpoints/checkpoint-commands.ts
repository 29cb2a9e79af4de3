import { resolve } from 'node:path';
import type { Core } from '../core/core';
import type { Memory } from '../memory/memory';
import type { Checkpoint, Restoration } from '../protocol/checkpoints';
import { WaymarkError } from '../protocol/errors';
import type { CheckedParams, Result } from '../protocol/methods';
import type { Target } from '../protocol/method-schema';
import { decodeText } from '../text/decode';
import { workspaceOf } from './checkpoint-folder';
import type { Checkpoints } from './checkpoints';
import { allRecords, isFinished, openingOf, pairWithPrompts } from './checkpoint-records';

/** What the `checkpoints/*` methods do. */
export class CheckpointCommands {
  constructor(
    private readonly core: Core,
    private readonly checkpoints: Checkpoints,
  ) {}

  async list({ target, conversation }: CheckedParams<'checkpoints/list'>): Promise<Result<'checkpoints/list'>> {
    const { targets, settings, tailer } = this.core;
    const { checkpoints, missed } = await targets.read(target, async (memory) => {
      if (!memory || allRecords(memory.store).length === 0) return { checkpoints: [], missed: [] };
      if (conversation === undefined) await tailer.refreshIfOn(memory);
      return listCheckpoints(memory, conversation);
    });
    const on = settings.get('checkpoints.enabled', (await targets.place(target)).project);
    return { on, checkpoints, missed, messages: checkpoints.flatMap(({ prompt }) => prompt?.message ?? []) };
  }

  async take({
    target,
    conversation,
    message,
  }: CheckedParams<'checkpoints/take'>): Promise<Result<'checkpoints/take'>> {
    const { targets, switches, settings } = this.core;
    const place = await targets.place(target);
    const { project } = place;
    if (target.db !== undefined || switches.offReason(place) || !settings.get('checkpoints.enabled', project))
      return {};
    if (!(await targets.read(target, (memory) => memory?.catalogue.get(conversation)))) return {};
    const root = await workspaceOf(this.core, target.cwd);
    return { checkpoint: await this.checkpoints.take({ project, root, conversation, message: { id: message } }) };
  }

  restore({ target, checkpoint, preview }: CheckedParams<'checkpoints/restore'>): Promise<Restoration> {
    return this.inProject(target, async (memory) => {
      // The agents' latest turns say which files they wrote, and which prompts were missed.
      await this.core.tailer.refreshIfOn(memory);
      return this.checkpoints.restore(memory.id, checkpoint, preview, resolve(target.cwd, target.project ?? ''));
    });
  }

  async readFile({ target, checkpoint, path }: CheckedParams<'checkpoints/file'>): Promise<Result<'checkpoints/file'>> {
    const content = await this.inProject(target, ({ id }) => this.checkpoints.content(id, checkpoint, path));
    return { text: content ? textUnlessBinary(content, path) : '' };
  }

  clear(target: Target): Promise<Result<'checkpoints/clear'>> {
    return this.inProject(target, async ({ id, store }) => {
      const removed = allRecords(store).filter(isFinished).length;
      store.run('DELETE FROM checkpoints');
      await this.checkpoints.prune(id);
      return { removed };
    });
  }

  private inProject<T>(target: Target, work: (memory: Memory) => Promise<T>): Promise<T> {
    if (target.db === undefined && target.scope !== 'user')
      return this.core.targets.requireExisting(target, 'checkpoint', work);
    throw new WaymarkError('bad-usage', 'A store file and user scope have no checkpoints. Use a project.');
  }
}

/** A NUL marks a binary file. It is looked for after decoding, because UTF-16 text is full of zero bytes. */
function textUnlessBinary(content: Buffer, path: string): string | null {
  try {
    const text = decodeText(content, path);
    return text.includes('\0') ? null : text;
  } catch (error) {
    if (content.includes(0)) return null;
    throw error;
  }
}

/** Newest first, with those that were missed. One whose prompt is not in the catalogue yet is left out. */
async function listCheckpoints({ store, catalogue }: Memory, only?: string) {
  const records = allRecords(store).filter(({ conversation }) => only === undefined || conversation === only);
  const prompts = new Map<string, Checkpoint['prompt']>();
  for (const conversation of new Set(records.flatMap((record) => record.conversation ?? []))) {
    const own = records.filter((record) => record.conversation === conversation);
    for (const [{ id }, message] of pairWithPrompts(own, await catalogue.messages(conversation)))
      prompts.set(id, { conversation, message: message.id, opening: openingOf(message) });
  }
  const known = records.filter(({ id, conversation }) => conversation === null || prompts.has(id));
  return {
    checkpoints: known
      .filter(isFinished)
      .map(({ id, at, root }) => ({ id, at, folder: root, prompt: prompts.get(id) })),
    missed: known.flatMap((record) =>
      isFinished(record) ? [] : { at: record.at, opening: prompts.get(record.id)?.opening },
    ),
  };
}
