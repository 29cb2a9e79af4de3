/** Writes chosen rules to AGENTS.md or CLAUDE.md. The file is the person's, so it changes only by a diff that they saw. */
import { chmodSync, existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { SettingsFile } from '../agents/setup/settings-file';
import type { Core } from '../core/core';
import type { Feature } from '../core/feature';
import { worktreeOf } from '../core/worktrees';
import type { Memory } from '../memory/memory';
import { pathWithin } from '../notes/file-hashes';
import { handleOf } from '../notes/note-text';
import { canonical } from '../projects/places';
import { WaymarkError } from '../protocol/errors';
import { RULE_FILES, type RuleFile } from '../protocol/kinds';
import type { CheckedParams } from '../protocol/methods';
import type { RuleFilePlan } from '../protocol/rules';
import type { Attention } from '../protocol/sidecar';
import { agentsReading } from '../recall/agent-instruction-files';
import { outdatedBy, outdatedRules, rulesWrittenIn } from '../recall/written-rules';
import { ifPresent } from '../system/files';
import { sha256 } from '../system/ids';
import { hasBrokenSection, ruleLine, rulesIn, withRules } from '../text/rule-section';
import { describeOutdated } from '../wording/rules';
import { keepRule, requireRule } from './review';

/** A new file is for the repository, unlike an agent's settings. */
const SHARED_FILE_MODE = 0o644;

type Request = CheckedParams<'rules/write'>;

export async function writeRules(core: Core, request: Request): Promise<RuleFilePlan> {
  const root = (await worktreeOf(core, request.target))?.root;
  if (root === undefined) throw new WaymarkError('bad-usage', 'This project has no folder on this machine.');
  return core.targets.readAllScopes(request.target, (memories) => {
    const name = request.file ?? defaultFile(root);
    const file = openRuleFile(root, name);
    const [existed, before] = [file.text !== undefined, file.text ?? ''];
    const after = withRules(before, changesTo(before, name, memories, request));
    const token = sha256(JSON.stringify([file.path, before, after])).slice(0, 16);
    if (request.confirm !== undefined && request.confirm !== token) {
      const cause = `${name} or its rules changed after you saw the diff. Nothing was written.`;
      throw new WaymarkError('bad-input', cause, { action: 'update-rule-file', file: name });
    }
    const written = request.confirm !== undefined && before !== after;
    if (written) {
      file.requireWritable();
      file.text = after === '' && !isLink(file.path) ? undefined : after;
      file.save();
      if (!existed) chmodSync(file.path, SHARED_FILE_MODE);
      for (const { memory, note } of request.add.map((one) => requireRule(memories, one)))
        memory.store.transact(() => keepRule(memory.store, note));
      core.publish('status/changed', {});
    }
    const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
    const diff = before === after ? '' : createTwoFilesPatch(name, name, before, after, undefined, undefined, options);
    return { file: name, path: file.path, before, after, diff, token, written, readers: agentsReading(root, name) };
  });
}

const isLink = (path: string) => ifPresent(() => lstatSync(path))?.isSymbolicLink() === true;

/** The one that already has rules, else the one that exists. */
function defaultFile(root: string): RuleFile {
  return rulesWrittenIn(root)[0]?.file ?? RULE_FILES.find((name) => existsSync(join(root, name))) ?? RULE_FILES[0];
}

function openRuleFile(root: string, name: RuleFile): SettingsFile {
  const file = new SettingsFile(join(root, name));
  // A repository can ship a link to any file of the person's.
  if (isLink(file.path) && (file.text === undefined || pathWithin(root, canonical(file.path)) === undefined))
    throw file.invalidFileError('is a link to no file of this project');
  if (hasBrokenSection(file.text ?? ''))
    throw file.invalidFileError('has "waymark:rules" markers that are not one pair');
  return file;
}

function changesTo(text: string, file: RuleFile, memories: Memory[], { add, remove }: Request) {
  const present = rulesIn(text);
  const stores = memories.map(({ store }) => store);
  const changes = new Map<string, string | undefined>();
  for (const [name, line] of present) {
    const outdated = outdatedBy(stores, { name, line });
    if (outdated) changes.set(name, outdated.current && ruleLine(outdated.current));
  }
  for (const { note } of add.map((name) => requireRule(memories, name)))
    changes.set(handleOf(note.name), ruleLine(note));
  for (const name of remove) {
    if (!present.has(handleOf(name)))
      throw new WaymarkError('not-found', `${file} has no rule named "${name}".`, { action: 'review-rules' });
    changes.set(handleOf(name), undefined);
  }
  return changes;
}

/** An agent goes on reading an outdated rule in its file, so the status says so until the file is updated. */
export function outdatedRuleWarnings(core: Core): Feature {
  return {
    async attention(target) {
      const root = target.db === undefined ? (await worktreeOf(core, target))?.root : undefined;
      const written = root === undefined ? [] : rulesWrittenIn(root);
      if (written.length === 0) return [];
      const outdated = await core.targets.readAllScopes({ ...target, scope: undefined }, (memories) =>
        outdatedRules(
          memories.map(({ store }) => store),
          written,
        ),
      );
      return describeOutdated(outdated).map((warning): Attention => ({ code: 'rules-outdated', ...warning }));
    },
  };
}
