/** The types of record that Codex is known to write, whether or not its reader has a use for them. */
import { type JsonObject, asObject } from '../../transcripts/json';
import { typeOf, words } from '../record-types';

const CODEX_RECORDS = words(`
  session_meta turn_context compacted world_state token_usage_record retained_context dynamic_tools_updated
  inter_agent_communication inter_agent_communication_metadata security_risk_score realtime_item`);
const CODEX_ITEMS = words(`
  message agent_message reasoning function_call function_call_output custom_tool_call custom_tool_call_output
  local_shell_call web_search_call tool_search_call tool_search_output image_generation_call additional_tools
  ghost_snapshot compaction compaction_trigger context_compaction configuration_update`);
const CODEX_EVENTS = words(`
  user_message agent_message agent_reasoning agent_reasoning_raw_content token_count task_started task_complete
  turn_started turn_complete turn_aborted context_compacted entered_review_mode exited_review_mode error
  thread_settings_applied thread_rolled_back thread_name_updated thread_goal_updated sub_agent_activity
  exec_command_end patch_apply_end mcp_tool_call_end web_search_end image_generation_end view_image_tool_call
  UserMessage AgentMessage Reasoning Plan CommandExecution FileChange McpToolCall DynamicToolCall FunctionCallOutput
  CollabAgentToolCall SubAgentActivity HookPrompt WebSearch ImageView ImageGeneration ContextCompaction Extension
  EnteredReviewMode ExitedReviewMode Sleep`);

export function unknownInCodex(record: JsonObject): string | undefined {
  const type = typeOf(record);
  // The earliest files have a header with no type, and then bare items.
  if (!('payload' in record)) return type === '' || CODEX_ITEMS.has(type) ? undefined : type;
  if (type !== 'event_msg' && type !== 'response_item') return CODEX_RECORDS.has(type) ? undefined : type;
  const payload = asObject(record.payload);
  const inner = typeOf(payload.type === 'item_completed' ? asObject(payload.item) : payload);
  return (type === 'event_msg' ? CODEX_EVENTS : CODEX_ITEMS).has(inner) ? undefined : `${type}/${inner}`;
}
