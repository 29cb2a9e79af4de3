import * as z from 'zod';
import { parseJson } from '../../system/json';
import { lenient } from './lenient-fields';

/** Why one attempt failed. It holds the server's raw text, which may include the key, so never show or log it. */
export class AttemptError extends Error {
  constructor(
    readonly kind: 'status' | 'stream' | 'unreachable' | 'dropped' | 'silence' | 'not-a-model',
    readonly detail: { status?: number; serverMessage?: string; codes?: string; retryAfterMs?: number } = {},
  ) {
    super(kind);
  }

  /** The server's error codes and message together, for matching against patterns. */
  get serverText(): string {
    return `${this.detail.codes ?? ''} ${this.detail.serverMessage ?? ''}`;
  }

  /** Groq reports a reply that broke the schema as a bad request, though the model did run. */
  get invalidJson(): boolean {
    return this.serverText.includes('json_validate_failed');
  }

  /** Whether the provider may charge for the attempt. A 504 or 524 means that a proxy did pass the request on. */
  get charged(): boolean {
    if (this.kind === 'status') return this.detail.status === 504 || this.detail.status === 524 || this.invalidJson;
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
  /** Google names the quota that ran out here. */
  details: lenient(z.array(z.object({ violations: lenient(z.array(z.object({ quotaId: z.string() }))) }))),
});
const ErrorEnvelope = z.object({ error: z.union([z.string(), z.looseObject({})]) });

function parseErrorBody(body: unknown): AttemptError['detail'] {
  const error = ErrorEnvelope.safeParse(Array.isArray(body) ? body[0] : body).data?.error ?? body;
  if (typeof error === 'string') return { serverMessage: error };
  const {
    message,
    detail,
    details: google = [],
    type,
    code,
    param,
    metadata,
  } = ErrorFields.safeParse(error).data ?? {};
  const details = typeof detail === 'object' ? detail.map(({ loc, msg }) => `${loc.join('.')}: ${msg}`) : [detail];
  const quotas = google.flatMap(({ violations = [] }) => violations.map(({ quotaId }) => quotaId));
  const [, retrySeconds] = /\bretry in ([\d.]+)s\b/i.exec(message ?? '') ?? [];
  return {
    retryAfterMs: retrySeconds === undefined ? undefined : Number(retrySeconds) * 1000,
    serverMessage: message ?? details.join('; '),
    codes: [type, code, param, metadata?.raw, ...quotas].join(' '),
    status: typeof code === 'number' && code >= 400 && code < 600 ? code : undefined,
  };
}

/** The error, if any, inside a body or an event that came with status 200. */
export function errorInBody(body: unknown): AttemptError | undefined {
  return ErrorEnvelope.safeParse(body).success ? new AttemptError('stream', parseErrorBody(body)) : undefined;
}

export async function errorFromResponse(response: Response): Promise<AttemptError> {
  const text = await response.text().catch(() => '');
  const body = parseJson(text, z.unknown()) ?? (text.trimStart().startsWith('<') ? '' : text);
  const detail = parseErrorBody(body);
  return new AttemptError('status', {
    ...detail,
    status: response.status,
    retryAfterMs: retryAfterMs(response) ?? detail.retryAfterMs,
  });
}

function retryAfterMs({ headers }: Response): number | undefined {
  const after = headers.get('retry-after') ?? '';
  const candidates = [
    Number.parseFloat(headers.get('retry-after-ms') ?? ''),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
  ];
  const wait = candidates.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}
