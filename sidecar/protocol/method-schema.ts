import * as z from 'zod';

/** One row of the method table: the schema that the sidecar checks params with, and the type that it answers with. */
export interface Method<Params extends z.ZodType, Result> {
  params: Params;
  /** Never set. It exists only to carry the result's type. */
  result?: Result;
}

/** Declares a method: `method(schema).returns<Result>()`. */
export function method<Params extends z.ZodType>(params: Params) {
  return { returns: <Result = null>(): Method<Params, Result> => ({ params }) };
}

export const NoParams = z.object({});

export const Scope = z.enum(['project', 'user']);
export type Scope = z.infer<typeof Scope>;

/** Which memory a call is about. Paths are absolute, since the sidecar does not share the client's working folder. */
export const Target = z.object({
  cwd: z.string().min(1),
  /** A folder or a project's name, in place of `cwd`. With `db` it is only a label. */
  project: z.string().min(1).optional(),
  scope: Scope.optional(),
  /** A store file to use in place of the project's. */
  db: z.string().min(1).optional(),
});
export type Target = z.infer<typeof Target>;
