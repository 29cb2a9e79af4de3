import * as z from 'zod';

/** Reads a field as absent when a server omits it, sets it to null or gives it another type. */
export function lenient<Schema extends z.ZodType>(schema: Schema) {
  return schema.optional().catch(undefined);
}

export const Count = lenient(z.number().nonnegative());
export const Text = lenient(z.string());
