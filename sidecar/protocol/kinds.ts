/** The product's fixed vocabularies. They need no library, so a thin client can use the values. */
import { PROFILES } from '../adapters/profiles';

/** The kinds that say what holds, which a distiller or an agent may write. */
export const STATEMENT_KINDS = ['decision', 'constraint', 'preference', 'fact', 'procedure', 'result'] as const;
/** An `episode` says only what happened in one piece of work. */
export const NOTE_KINDS = [...STATEMENT_KINDS, 'episode'] as const;
export type NoteKind = (typeof NOTE_KINDS)[number];

/** When a note applies: in every conversation, or in work on certain files, commands or subjects. */
export const APPLIES_WHEN = ['always', 'files', 'commands', 'subjects'] as const;

/** In rising order of rank. */
export const AUTHORS = ['walker', 'agent', 'user'] as const;
export type Author = (typeof AUTHORS)[number];

/** Agents whose history Waymark finds and reads. */
export type Agent = keyof typeof PROFILES;
export const AGENTS = Object.keys(PROFILES) as readonly Agent[];

/** Where a conversation's text comes from. `waymark` is the editor's own chat participant. */
export const SOURCES = [...AGENTS, 'plain', 'waymark', 'gateway'] as const;
export type Source = (typeof SOURCES)[number];

/** The instruction files that rules can be written to. */
export const RULE_FILES = ['AGENTS.md', 'CLAUDE.md'] as const;
export type RuleFile = (typeof RULE_FILES)[number];

export const RETRIEVERS = ['bm25', 'vector', 'hybrid'] as const;
export type Retriever = (typeof RETRIEVERS)[number];

/** Which uploaded data is erased from the server when a person returns to Local only. */
export const ERASURES = ['all', 'project', 'none'] as const;

export const SOURCE_NAMES: Record<Source, string> = {
  ...(Object.fromEntries(AGENTS.map((agent) => [agent, PROFILES[agent].name])) as Record<Agent, string>),
  plain: 'plain',
  waymark: '@waymark',
  gateway: 'gateway',
};
