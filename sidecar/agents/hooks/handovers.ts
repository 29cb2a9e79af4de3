/** The latest blocks that each agent's hooks handed over, so that the doctor can look for them in its transcripts. */
import { join } from 'node:path';
import * as z from 'zod';
import { writeHookFile } from '../../connect/hook-files';
import type { Agent } from '../../protocol/kinds';
import { blocksIn } from '../../recall/block';
import { sha256 } from '../../system/ids';
import { readJson } from '../../system/json';

const HANDOVERS_KEPT = 30;

const Handover = z.object({ at: z.iso.datetime(), conversation: z.string(), digest: z.string() });
/** `conversation` is its key in the catalogue. The block's text is not kept. */
export type Handover = z.infer<typeof Handover>;

export const handoversFile = (home: string, agent: Agent) => join(home, 'hooks', `${agent}.handed.json`);

/** A digest of each whole block in a text. Agents change white space, and some escape angle brackets. */
export function blockDigests(text: string): string[] {
  const plain = text.replaceAll('&lt;', '<').replaceAll('&gt;', '>');
  return blocksIn(plain).map((block) => sha256(block.replace(/\s/g, '')).slice(0, 16));
}

/** Oldest first. */
export function readHandovers(home: string, agent: Agent): Handover[] {
  return readJson(handoversFile(home, agent), z.array(Handover)) ?? [];
}

/** It never throws, since no hook should fail over it. */
export function recordHandover(home: string, agent: Agent, conversation: string, block: string): void {
  const [digest = ''] = blockDigests(block);
  try {
    const all = [...readHandovers(home, agent), { at: new Date().toISOString(), conversation, digest }];
    writeHookFile(handoversFile(home, agent), JSON.stringify(all.slice(-HANDOVERS_KEPT)));
  } catch {
    // The file cannot be read, so the doctor goes without this block.
  }
}
