import * as z from 'zod';
import { parseJson } from '../../system/json';
import { lenient } from './lenient';

/** Why one attempt failed. It may hold anything that the server said, so it is never shown as it is. */
export class Fault extends Error {
  constructor(
    readonly kind: 'status' | 'stream' | 'unreachable' | 'dropped' | 'silence' | 'not-a-model',
    readonly detail: { status?: number; said?: string; codes?: string; retryAfterMs?: number } = {},
  ) {
    super(kind);
  }

  /** Everything that the server said, for matching. */
  get words(): string {
    return `${this.detail.codes ?? ''} ${this.detail.said ?? ''}`;
  }

  /** Whether the model may have worked on the request. A gateway that timed out had passed it on. */
  get charged(): boolean {
    if (this.kind === 'status') return this.detail.status === 504 || this.detail.status === 524;
    return this.kind !== 'unreachable' && this.kind !== 'not-a-model';
  }
}

const ErrorFields = z.object({
  message: lenient(z.string()),
  detail: lenient(z.union([z.string(), z.array(z.object({ msg: z.string(), loc: z.array(z.unknown()) }))])),
  type: lenient(z.string()),
  code: lenient(z.union([z.string(), z.number()])),
  param: lenient(z.string()),
  /** OpenRouter puts the upstream provider's own error here. */
  metadata: lenient(z.object({ raw: z.string() })),
});
const Wrapped = z.object({ error: z.union([z.string(), z.looseObject({})]) });

function describe(body: unknown): Fault['detail'] {
  const error = Wrapped.safeParse(Array.isArray(body) ? body[0] : body).data?.error ?? body;
  if (typeof error === 'string') return { said: error };
  const { message, detail, type, code, param, metadata } = ErrorFields.safeParse(error).data ?? {};
  const details = typeof detail === 'object' ? detail.map(({ loc, msg }) => `${loc.join('.')}: ${msg}`) : [detail];
  return {
    said: message ?? details.join('; '),
    codes: [type, code, param, metadata?.raw].join(' '),
    status: typeof code === 'number' && code >= 400 && code < 600 ? code : undefined,
  };
}

/** The fault in a body or an event that came with status 200, if it holds one. */
export function faultInside(body: unknown): Fault | undefined {
  return Wrapped.safeParse(body).success ? new Fault('stream', describe(body)) : undefined;
}

export async function faultOfStatus(response: Response): Promise<Fault> {
  const text = await response.text().catch(() => '');
  const body = parseJson(text, z.unknown()) ?? (text.trimStart().startsWith('<') ? '' : text);
  return new Fault('status', { ...describe(body), status: response.status, retryAfterMs: retryAfterMs(response) });
}

function retryAfterMs({ headers }: Response): number | undefined {
  const after = headers.get('retry-after') ?? '';
  const readings = [
    Number.parseFloat(headers.get('retry-after-ms') ?? ''),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
  ];
  const wait = readings.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}
