import * as z from 'zod';
import { RULE_FILES, type RuleFile, type Agent, type Source } from './kinds';
import { method, Target, type Scope } from './method-schema';
import type { Note } from './notes';

/** A message in which the person stated a rule. `conversation` is its key. */
export interface RuleOccasion {
  conversation: string;
  title: string;
  source: Source;
  date: string;
}

/**
 * Whether the model had a rule when the person repeated it. `given`: recall had handed it over. `in-file`: the agent
 * reads it in its own instruction file. `said-here`: it was said earlier in that conversation. `missed`: recall ran and
 * had not handed it over. `no-recall`: none is on record, as for history from before the agent was connected.
 */
export type RuleDelivery = 'given' | 'in-file' | 'said-here' | 'missed' | 'no-recall';

export interface RuleRepeat extends RuleOccasion {
  delivery: RuleDelivery;
}

export interface Rule extends Pick<Note, 'name' | 'body' | 'kind' | 'author' | 'date' | 'applies'> {
  scope: Scope;
  /** True until the person has kept, edited, narrowed or pinned it in these words. It is given all the same. */
  isNew: boolean;
  /** For a new rule, the person's words that it came from, if the conversation is here. `message` is an id. */
  origin?: RuleOccasion & { message: string; words: string };
  /** Latest first. */
  repeats: RuleRepeat[];
  /** The files whose marked section holds it as it now reads. */
  writtenTo: RuleFile[];
}

/** A rule in a file's marked section that has since been changed, or been dropped or forgotten. */
export interface OutdatedRule {
  file: RuleFile;
  name: string;
  cause: 'changed' | 'gone';
}

export interface RuleFilePlan {
  file: RuleFile;
  path: string;
  /** The file's text. Empty where it does not exist. */
  before: string;
  after: string;
  /** A unified diff. Empty if nothing would change. */
  diff: string;
  /** Pass it back as `confirm` to make exactly this change. */
  token: string;
  written: boolean;
  /** The agents that read the file, and so are not handed its rules again. */
  readers: Agent[];
}

const Names = z.array(z.string()).default([]);

export const ruleMethods = {
  /** The standing rules, and any narrower rule that was repeated. The new come first, then the most repeated. */
  'rules/list': method(z.object({ target: Target })).returns<{ rules: Rule[]; outdated: OutdatedRule[] }>(),
  /** Takes rules off the review list. With no scope in the target, a name is looked for in the project, then in user scope. */
  'rules/keep': method(z.object({ target: Target, names: Names })).returns<{ notes: Note[] }>(),
  /** Rejects them, so `notes/restore` brings one back. */
  'rules/drop': method(z.object({ target: Target, names: Names })).returns<{ notes: Note[] }>(),
  'rules/edit': method(z.object({ target: Target, name: z.string(), body: z.string() })).returns<Note>(),
  /** Ties a rule to files, folders or globs, absolute or from the target's folder. It then leaves the briefing. */
  'rules/narrow': method(
    z.object({ target: Target, name: z.string(), paths: z.array(z.string().trim().min(1)).min(1) }),
  ).returns<Note>(),
  /**
   * Adds and removes rules in the marked section of a file at the top of the worktree, and brings outdated ones up to
   * date. It writes only when `confirm` is the token of an earlier answer, and the change is still the same.
   */
  'rules/write': method(
    z.object({
      target: Target,
      file: z.enum(RULE_FILES).optional(),
      add: Names,
      remove: Names,
      confirm: z.string().optional(),
    }),
  ).returns<RuleFilePlan>(),
};
