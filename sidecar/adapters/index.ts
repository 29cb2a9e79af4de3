import type { Agent } from '../protocol/kinds';
import type { AgentAdapter } from './adapter';
import { adapter as claudeCode } from './claude-code/adapter';
import { adapter as codex } from './codex/adapter';
import { adapter as copilot } from './copilot/adapter';
import { adapter as cursor } from './cursor/adapter';
import { adapter as gemini } from './gemini/adapter';
import { adapter as opencode } from './opencode/adapter';

/** The sidecar's half of each row in `profiles.ts`. It is apart so that a hook's process loads no reader. */
export const ADAPTERS: Record<Agent, AgentAdapter> = {
  'claude-code': claudeCode,
  codex,
  copilot,
  cursor,
  gemini,
  opencode,
};
