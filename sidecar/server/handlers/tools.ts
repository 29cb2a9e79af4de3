import { readConversationTool, readNoteTool, recallTool, rejectTool, rememberTool } from '../../agents/tools';
import type { toolMethods } from '../../protocol/tools';
import type { Services } from '../services';
import type { HandlersOf } from './types';

export function toolHandlers(services: Services): HandlersOf<typeof toolMethods> {
  return {
    'tools/recall': (params) => recallTool(services, params),
    'tools/read': (params) => readNoteTool(services, params),
    'tools/readConversation': (params) => readConversationTool(services, params),
    'tools/remember': (params) => rememberTool(services, params),
    'tools/reject': (params) => rejectTool(services, params),
  };
}
