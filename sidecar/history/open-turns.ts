import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { ChatStep } from '../protocol/chat';
import { makePrivateFolder, namesIn, writeDurably } from '../system/files';
import { sha256 } from '../system/ids';
import { readJson } from '../system/json';
import { TranscriptDraft } from '../transcripts/draft';
import type { Transcript } from '../transcripts/transcript';
import { digestOf } from '../conversations/text';

/** A long word at the end of a growing reply may be the first half of a credential, which no scrubber would know. */
const UNFINISHED_WORD = /[!-~]{12,}$/;
const TAIL_CHARS = 500;

/** A turn of the chat participant, as far as it has got. */
export interface ChatTurn {
  conversation: string;
  turn: string;
  at: string;
  prompt: string;
  reply?: ChatStep[];
  growing?: boolean;
}

/**
 * The person's message has the same key and date each time that it is sent, so it is stored once. A call that is still
 * open is written as a crash would leave it: failed, or declined if it waits for the person.
 */
export function transcriptOf(turn: ChatTurn, cwd: string, shownTools: ReadonlySet<string>): Transcript | undefined {
  const draft = new TranscriptDraft('waymark', shownTools);
  draft.cwd = cwd;
  const stamp = (id: string, at: string) => ({ id, identity: [turn.conversation, id], at });
  draft.say('user', turn.prompt, stamp(turn.turn, turn.at));
  const endedAt = new Date().toISOString();
  const steps = turn.reply ?? [];
  for (const [index, step] of steps.entries()) {
    const id = `${turn.turn}.${index + 1}`;
    if ('text' in step) {
      const cutChars = turn.growing && step === steps.at(-1) ? unfinishedChars(step.text) : 0;
      draft.say('assistant', step.text.slice(0, step.text.length - cutChars), stamp(id, endedAt));
      continue;
    }
    draft.call(step.tool, step.input, stamp(id, endedAt));
    if (step.state === 'asking' || step.state === 'declined') draft.decline(id);
    else draft.settle(id, step.state === 'running' ? false : step.ok);
  }
  draft.replying = turn.reply === undefined;
  return draft.finish(turn.conversation);
}

function unfinishedChars(text: string): number {
  return UNFINISHED_WORD.exec(text.slice(-TAIL_CHARS))?.[0].length ?? 0;
}

/** What is stored of a turn if it gets no further. `conversation` is a key in the project's catalogue. */
export interface OpenTurn {
  project: string;
  conversation: string;
  transcript: Transcript;
}

const Sealed = z.object({ digest: z.string(), json: z.string() });

/**
 * A file for each turn that has not ended, replaced as its reply grows. The reply joins the conversation only once it
 * is closed, so the walker never marks half a message.
 */
export class OpenTurnFiles {
  private readonly folder: string;

  constructor(home: string) {
    this.folder = join(home, 'replies');
  }

  nameOf({ conversation, turn }: ChatTurn): string {
    return `${sha256(JSON.stringify([conversation, turn])).slice(0, 32)}.json`;
  }

  names(): string[] {
    return namesIn(this.folder);
  }

  write(name: string, turn: OpenTurn): void {
    makePrivateFolder(this.folder);
    const json = JSON.stringify(turn);
    writeDurably(join(this.folder, name), JSON.stringify({ digest: digestOf(json), json }));
  }

  /** Undefined for a file that is gone or damaged, and for one that a crash left half written. */
  read(name: string): OpenTurn | undefined {
    const sealed = name.endsWith('.json') ? readJson(join(this.folder, name), Sealed) : undefined;
    return sealed && sealed.digest === digestOf(sealed.json) ? (JSON.parse(sealed.json) as OpenTurn) : undefined;
  }

  remove(name: string): void {
    rmSync(join(this.folder, name), { force: true });
  }
}
