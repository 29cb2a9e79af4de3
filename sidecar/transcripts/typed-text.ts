import type { Agent } from '../protocol/kinds';
import { typedText as inClaudeCode } from './formats/claude-code-content';
import { typedText as inCodex } from './formats/codex-content';
import { typedText as inGemini } from './formats/gemini-content';
import { textsOf } from './json';
import { stripInjected } from './strip-injected';

const READERS: Record<Agent, (content: unknown) => string> = {
  'claude-code': inClaudeCode,
  codex: inCodex,
  copilot: (content) => textsOf(content).join('\n'),
  gemini: inGemini,
};

/** A live prompt's text, as the agent's reader will later find it in the transcript. Empty if the agent wrote it. */
export function typedText(agent: Agent, content: unknown): string {
  return stripInjected(READERS[agent](content));
}
