/** The MCP tool that agents' `mcp_tool` hooks call. The server does not list it, so no model sees it. */
export const HOOK_TOOL = 'hook';
