import { profile as claudeCode } from './claude-code/profile';
import { profile as codex } from './codex/profile';
import { profile as copilot } from './copilot/profile';
import { profile as cursor } from './cursor/profile';
import { profile as gemini } from './gemini/profile';
import { profile as opencode } from './opencode/profile';

/** The agents that Waymark knows, by the id that commands take. Every list of agents comes from this one. */
export const PROFILES = {
  'claude-code': claudeCode,
  codex,
  copilot,
  cursor,
  gemini,
  opencode,
};
