import * as z from 'zod';

export interface Setting<T> {
  schema: z.ZodType<T>;
  initial: T;
  /** What it does and which values it takes, as `waymark config` shows it. */
  about: string;
  /** True when each project may have its own value. */
  perProject?: boolean;
}

export const setting = <T>(
  schema: z.ZodType<T>,
  initial: NoInfer<T>,
  about: string,
  perProject = false,
): Setting<T> => ({
  schema,
  initial,
  about,
  perProject,
});

/** A schema for an integer in a range. */
export const whole = (min: number, max = Number.MAX_SAFE_INTEGER) => z.number().int().min(min).max(max);
