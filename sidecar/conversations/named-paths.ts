import { statSync } from 'node:fs';
import { failureOf, WaymarkError } from '../protocol/errors';
import { conversationsIn } from '../transcripts/databases';
import { transcriptsUnder } from '../transcripts/discovery';

/**
 * Calls `visit` for each transcript under some paths, and returns the warnings. An unreadable file is an error if the
 * user named it. In a named folder it is only a warning, unless no file in the folder is readable. One
 * that merely sits in a named folder is reported, unless nothing in the folder is readable.
 */
export async function forEachTranscript(
  paths: readonly string[],
  visit: (file: string) => Promise<string[]>,
): Promise<string[]> {
  const warnings: string[] = [];
  const seen = new Set<string>();
  for (const path of paths) {
    const files = transcriptsUnder(path);
    const errors: unknown[] = [];
    for (const file of files.filter((one) => !seen.has(one))) {
      seen.add(file);
      try {
        const conversations = await conversationsIn(file);
        if (conversations.length === 0 && file === path) warnings.push(`${file} holds no conversation.`);
        for (const one of conversations) for (const warning of await visit(one)) warnings.push(warning);
      } catch (error) {
        if (!(error instanceof WaymarkError) && failureOf(error).code !== 'file-error') throw error;
        errors.push(error);
        warnings.push(failureOf(error).message);
      }
    }
    if (errors.length > 0 && errors.length === files.length) throw errors[0];
    if (files.length === 0 && statSync(path).isDirectory())
      warnings.push(`${path} holds no .jsonl or .json transcript.`);
  }
  return warnings;
}

/** The warnings for a file that the user named and that yields nothing, even if it is right not to. */
export function orNothingRead(warnings: string[], file: string): string[] {
  const reasons = "It has no turns yet, is a subagent's, or is a copy of another agent's conversation.";
  return warnings.length > 0 ? warnings : [`${file} has no conversation to keep. ${reasons}`];
}
