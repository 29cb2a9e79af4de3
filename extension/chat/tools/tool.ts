import * as z from 'zod/mini';
import type { ChatToolCall } from '../../../sidecar/protocol/chat';

/** `ok` is absent when it is not known whether the work succeeded, or when it was never tried. */
export interface ToolResult {
  output: string;
  ok?: boolean;
}

/** A tool that the chat participant's model can call. */
export interface Tool {
  name: string;
  description: string;
  inputSchema?: object;
  run(input: Record<string, unknown>): Promise<ToolResult>;
}

export const DECLINED: ToolResult = { output: 'The person declined, so nothing was done.' };

/** Checks a model's input, with an error that tells it what to correct. */
export function parseInput<Schema extends z.ZodMiniType>(schema: Schema, input: unknown): z.output<Schema> {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const fields = parsed.error.issues.map(({ path }) => path.join('.'));
  throw new Error(`Missing or of the wrong type: ${fields.join(', ')}. Follow the tool's schema.`);
}

export function objectSchema(properties: Record<string, [type: string, description: string]>, ...required: string[]) {
  const described = Object.entries(properties).map(
    ([name, [type, description]]) => [name, { type, description }] as const,
  );
  return { type: 'object', properties: Object.fromEntries(described), required };
}

/** Never rejects: a failure is a result that the model can act on. */
export async function runTool(tools: Tool[], { name, input }: ChatToolCall, signal: AbortSignal): Promise<ToolResult> {
  const cancelled = { output: 'The person cancelled the turn.' };
  const tool = tools.find((one) => one.name === name);
  if (!tool) return { output: `There is no tool named "${name}".`, ok: false };
  try {
    signal.throwIfAborted();
    return await tool.run(input);
  } catch (error) {
    return signal.aborted ? cancelled : { output: error instanceof Error ? error.message : String(error), ok: false };
  }
}
