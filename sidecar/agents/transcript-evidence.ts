/** Checks an agent's connection against what its own transcripts show, which holds whatever the cause of a fault. */
import { homedir } from 'node:os';
import { dirname, sep } from 'node:path';
import { PROFILES } from '../adapters/profiles';
import type { Obstacle } from '../adapters/settings-dialect';
import { userFolders } from '../connect/history-folders';
import type { Catalogue } from '../conversations/catalogue';
import { readableStat } from '../projects/folder-identity';
import type { AgentFiles } from '../protocol/agents';
import { SOURCE_NAMES, type Agent } from '../protocol/kinds';
import { readGivenContext } from '../transcripts/given-context';
import { plural } from '../wording/format';
import { blockDigests, readHandovers, type Handover } from './hooks/handovers';
import { readHookOutcome } from './hooks/hook-records';

const BLOCKS_CHECKED = 5;
/** A prompt's hook fires a little before the prompt is written down. */
const HOOK_LEAD_MS = 15_000;

export interface TranscriptEvidence {
  obstacles: Obstacle[];
  /** A sentence on the blocks that arrived. */
  proof?: string;
}

/** `catalogue` is that of the project being checked, and is up to date. */
export async function transcriptEvidence(
  home: string,
  files: AgentFiles,
  catalogue: Catalogue,
): Promise<TranscriptEvidence> {
  const unhooked = ranWithoutHooks(home, files, catalogue);
  if (unhooked) return { obstacles: [unhooked] };
  const blocks = await latestBlocks(home, files.agent, catalogue);
  const [latest] = blocks;
  if (!latest) return { obstacles: [] };
  const arrived = blocks.filter((block) => block.arrived).length;
  const last = blocks.length === 1 ? 'the last block' : `the last ${plural(blocks.length, 'block')}`;
  const share = (count: number) => (count < blocks.length ? `${count} of ${last}` : last);
  if (latest.arrived) return { obstacles: [], proof: `Its transcripts show that ${share(arrived)} reached the model.` };
  const message =
    `${SOURCE_NAMES[files.agent]} was handed notes, but its transcripts show that ${share(blocks.length - arrived)} did not reach the model whole. ` +
    `The latest was for ${latest.path}. Unless you cancelled that prompt, update the agent and Waymark, and look for another hook that replaces the context.`;
  // While some blocks arrive, recall still counts as automatic.
  return { obstacles: [{ message, ...(arrived > 0 && { events: [] }) }] };
}

/** Finds a conversation that began after the hooks were last changed, and got its reply with none of them firing. */
function ranWithoutHooks(home: string, files: AgentFiles, catalogue: Catalogue): Obstacle | undefined {
  const { agent, hooks } = files;
  const changedAt = readableStat(hooks)?.mtimeMs ?? Infinity;
  const firedAt = Date.parse(readHookOutcome(home, agent, 'last')?.at ?? '') || 0;
  const since = Math.max(changedAt, firedAt + HOOK_LEAD_MS);
  const unhooked = catalogue.all().findLast(({ source, firstAt, replying, path }) => {
    if (source !== agent || replying || !path || Date.parse(firstAt) <= since || !usesSettings(files, path))
      return false;
    // A conversation without times is dated by when it was read, so its file must be as new.
    return (readableStat(path)?.mtimeMs ?? Infinity) > since;
  });
  if (!unhooked) return undefined;
  const message =
    `${SOURCE_NAMES[agent]} ran none of Waymark's hooks in its latest conversation here, ${unhooked.path ?? ''}. ` +
    `Restart it, and see whether it reports a fault in ${hooks}, or is kept from hooks by a flag or your organisation's policy.`;
  return { message };
}

/** An agent that keeps its history beside its hooks may have several such folders, of which only some are connected. */
function usesSettings({ agent, hooks }: AgentFiles, transcript: string): boolean {
  const isBeside = (path: string, file: string) => path.startsWith(dirname(file) + sep);
  const usual = userFolders({}, process.platform, homedir());
  const { history, settings } = PROFILES[agent];
  return isBeside(transcript, hooks) || !history(usual).some((folder) => isBeside(folder, settings(usual).hooks));
}

/** Newest first. A block counts once a reply has followed it, and only if its transcript can show whether it arrived. */
async function latestBlocks(home: string, agent: Agent, catalogue: Catalogue) {
  const answered = readHandovers(home, agent).flatMap((handover): (Handover & { path: string })[] => {
    const { path, lastAt = '', replying } = catalogue.get(handover.conversation) ?? {};
    return path && lastAt > handover.at && !replying ? [{ ...handover, path }] : [];
  });
  const latest = answered.slice(-BLOCKS_CHECKED);
  const verdicts = new Map<Handover, boolean>();
  for (const path of new Set(latest.map((block) => block.path))) {
    // A transcript that cannot be read is reported by the check of the history.
    const given = await readGivenContext(path).catch(() => undefined);
    const digests = given?.texts.flatMap(blockDigests) ?? [];
    for (const block of latest.filter((one) => one.path === path)) {
      const arrived = digests.includes(block.digest);
      if (arrived || given?.complete) verdicts.set(block, arrived);
    }
  }
  return latest.reverse().flatMap((block) => (verdicts.has(block) ? { ...block, arrived: verdicts.get(block) } : []));
}
