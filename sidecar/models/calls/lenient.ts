import * as z from 'zod';

/** A field that servers leave out, set to null or fill in their own way. Any of those reads as absent. */
export function lenient<Schema extends z.ZodType>(schema: Schema) {
  return schema.optional().catch(undefined);
}

export const Count = lenient(z.number().nonnegative());
export const Text = lenient(z.string());
