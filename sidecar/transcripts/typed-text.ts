import { ADAPTERS } from '../adapters';
import type { Agent } from '../protocol/kinds';
import { textsOf } from './json';
import { stripInjected } from './strip-injected';

/** A live prompt's text, as the agent's reader will later find it in the transcript. Empty if the agent wrote it. */
export function typedText(agent: Agent, content: unknown): string {
  return stripInjected(ADAPTERS[agent].typedText?.(content) ?? textsOf(content).join('\n'));
}
