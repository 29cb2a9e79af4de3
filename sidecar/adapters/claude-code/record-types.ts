/** The types of record that Claude Code is known to write, whether or not its reader has a use for them. */
import type { JsonObject } from '../../transcripts/json';
import { typeOf, words } from '../record-types';

const CLAUDE_CODE = words(`
  user assistant system attachment summary progress queue-operation last-prompt permission-mode mode tag
  custom-title ai-title agent-name agent-color agent-setting pr-link worktree-state content-replacement
  attribution-snapshot cost-state tools-used atis-latch bridge-session`);

export function unknownInClaudeCode(record: JsonObject): string | undefined {
  const type = typeOf(record).toLowerCase();
  return CLAUDE_CODE.has(type) || /^(?:api-request|file-history)/.test(type) ? undefined : type;
}
