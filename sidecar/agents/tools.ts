/** The memory tools that an assistant calls, over MCP or in the editor. */
import type { Core } from '../core/core';
import { withWorktreeLabels, worktreeOf } from '../core/worktrees';
import { searchPassages } from '../history/search/search-passages';
import { rememberForAgent } from '../library/agent-remember';
import { Forgotten } from '../notes/forgotten';
import { reject } from '../notes/save-carve';
import { findNote, requireNote, withVersions } from '../notes/note-storage';
import { WaymarkError } from '../protocol/errors';
import type { CheckedParams, Result } from '../protocol/methods';
import type { Target } from '../protocol/method-schema';
import type { RecallServices } from '../recall';
import { renderBlock } from '../recall/block-builder';
import { afterLaterNotes } from '../recall/later-notes';
import { withRecallContext } from '../recall/recall-context';
import { MAX_EPISODES } from '../ranking/episode-gate';
import { readConversationPage } from './conversation-tool';

const MAX_RECALLED_NOTES = 6;
const RECALL_BUDGET_BYTES = 8192;

export async function recallTool(
  services: RecallServices,
  { cwd, query }: CheckedParams<'tools/recall'>,
): Promise<Result<'tools/recall'>> {
  return withRecallContext(
    services,
    { target: await requireToolTarget(services, cwd) },
    async ({ stores: shelves, resolveHit: asHere }) => {
      const { hits } = await services.ranker.search(shelves, { text: query }, MAX_RECALLED_NOTES);
      const found = await Promise.all(hits.map(asHere));
      const closest = await services.ranker.searchEpisodes(shelves, query, MAX_EPISODES);
      const episodes = await Promise.all(closest.map(({ relevant, because, ...hit }) => asHere(hit)));
      const rendered = renderBlock(
        [...(await afterLaterNotes(shelves, found, asHere)), ...episodes],
        RECALL_BUDGET_BYTES,
      );
      return { outcome: rendered.block === '' ? 'nothing' : 'found', ...rendered };
    },
  );
}

export async function readNoteTool(services: RecallServices, { cwd, name }: CheckedParams<'tools/read'>) {
  return withRecallContext(
    services,
    { target: await requireToolTarget(services, cwd) },
    async ({ stores: shelves }) => {
      const { store, scope } = shelves.find((source) => findNote(source.store, name)) ?? {};
      if (!store) throw new WaymarkError('not-found', `There is no note named "${name}". Recall gives the names.`);
      const note = withVersions(store, requireNote(store, name));
      return (await withWorktreeLabels(services, { cwd, scope }, [note]))[0] ?? note;
    },
  );
}

export async function readConversationTool(core: Core, { cwd, name, turn }: CheckedParams<'tools/readConversation'>) {
  const target = await requireToolTarget(core, cwd);
  return core.targets.requireExisting(target, `conversation "${name}"`, async (memory) =>
    readConversationPage(memory, await forgottenIn(core, target), name, turn),
  );
}

export async function rememberTool(core: Core, { cwd, ...note }: CheckedParams<'tools/remember'>) {
  const target = await requireToolTarget(core, cwd);
  const worktree = await worktreeOf(core, target);
  return core.targets.write(target, (memory) => rememberForAgent(memory, worktree, note));
}

export async function rejectTool(core: Core, { cwd, name, reason }: CheckedParams<'tools/reject'>) {
  return core.targets.write(await requireToolTarget(core, cwd), ({ store }) => reject(store, name, reason, 'agent'));
}

export async function searchConversationsTool(
  core: Core,
  { cwd, query, limit }: CheckedParams<'tools/searchConversations'>,
  signal: AbortSignal,
) {
  const target = await requireToolTarget(core, cwd);
  return core.targets.read(target, async (memory) => {
    if (!memory) return { passages: [] };
    // The agents' files are followed already while a window is attached, and a scan takes longer than the search.
    if (![...core.clients.all].some(({ attached }) => attached.has(memory.id))) await core.tailer.refreshIfOn(memory);
    const forgotten = await forgottenIn(core, target);
    return { passages: await searchPassages(memory, forgotten, query, limit, signal) };
  });
}

/** What was forgotten in the project or in user scope. */
function forgottenIn({ targets }: Core, target: Target): Promise<Forgotten> {
  return targets.readAllScopes(target, (memories) => new Forgotten(...memories.map(({ store }) => store)));
}

/** A tool reaches only its working folder's project. Throws if memory or recall is off there. */
async function requireToolTarget({ targets, switches, settings }: Core, cwd: string): Promise<Target> {
  const place = await targets.place({ cwd });
  switches.requireOn(place);
  if (settings.get('recall.enabled', place.project)) return { cwd };
  throw new WaymarkError(
    'memory-off',
    'The person has switched recall off, and the memory tools with it. Go on without them.',
  );
}
