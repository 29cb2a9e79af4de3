import { WaymarkError, type ErrorCode } from '../../protocol/errors';
import type { ModelField } from '../../protocol/fixes';
import { promptText, type Endpoint, type Prompt } from './exchange';
import type { Fault } from './fault';

const TOO_LONG =
  /context.(?:length|window|size|limit)|maximum context|(?:prompt|input|request|message)s?.(?:is |are )?too.(?:long|large)|too many (?:input )?tokens|reduce the length|input token count|must be <= \d+\. Given/i;
const NO_CREDIT = /insufficient.(?:quota|balance|credit|funds)|credit balance|billing_|current quota|usage limit/i;
const BAD_KEY = /authentication_error|invalid.api.key|api.key.(?:is )?(?:not valid|invalid)|incorrect api key/i;

/** What a fault means to the person, and whether the same request may fare better in a moment. */
export function diagnose(fault: Fault): { code: ErrorCode; passing: boolean } {
  if (fault.kind === 'silence') return { code: 'model-timeout', passing: true };
  if (fault.kind === 'not-a-model') return { code: 'model-rejected', passing: false };
  if (fault.kind === 'unreachable' || fault.kind === 'dropped') return { code: 'model-network', passing: true };

  const { status = 500 } = fault.detail;
  if (status === 401) return { code: 'model-login', passing: false };
  if (status === 402 || NO_CREDIT.test(fault.words)) return { code: 'model-quota', passing: false };
  if (status === 403 || BAD_KEY.test(fault.words)) return { code: 'model-login', passing: false };
  const tooLong = status === 429 ? /request too large/i : TOO_LONG;
  if (status === 413 || tooLong.test(fault.words)) return { code: 'model-context', passing: false };
  if (status === 429 || /rate_limit/.test(fault.words)) return { code: 'model-quota', passing: true };
  if (status >= 500 || status === 408 || status === 409) return { code: 'model-server', passing: true };
  return { code: 'model-rejected', passing: false };
}

/** The error to show for a fault: its cause, what the server said if that is safe to repeat, and the fix. */
export function explain(fault: Fault, endpoint: Endpoint, prompt: Prompt): WaymarkError {
  const { code, passing } = diagnose(fault);
  const [cause, advice, field] = wording(code, passing, fault, endpoint);
  const { status, said = '', codes } = fault.detail;
  const quoted = status === 401 ? '' : quotable(said, endpoint.key, promptText(prompt));
  const evidence = code === 'model-network' ? codes : [status && `HTTP ${status}`, quoted].filter(Boolean).join(': ');
  return new WaymarkError(
    code,
    `The model "${endpoint.name}" ${cause}${evidence ? ` (${evidence})` : ''}. ${advice}`,
    field && { action: 'edit-model', model: endpoint.name, field },
  );
}

function wording(
  code: ErrorCode,
  passing: boolean,
  fault: Fault,
  endpoint: Endpoint,
): [cause: string, advice: string, field?: ModelField] {
  const { status = 0, retryAfterMs } = fault.detail;
  switch (code) {
    case 'model-login':
      return [endpoint.key ? 'refused its key' : 'needs a key', 'Give it a valid one.', 'key'];
    case 'model-quota':
      if (!passing) return ['is out of credit or quota', 'Top up the account, or seat another model.'];
      return ['is rate-limited', `Try again ${retryAfterMs ? `in ${Math.ceil(retryAfterMs / 1000)} s` : 'later'}.`];
    case 'model-context':
      return ['found the request too long', 'Set its real context window.', 'context'];
    case 'model-timeout':
      return ['went silent', 'Check that its server is not overloaded, or seat a faster model.'];
    case 'model-network':
      return [
        `${fault.kind === 'dropped' ? 'broke off its reply' : 'could not be reached'} at ${endpoint.baseUrl}`,
        'Check the network, and that its server is running.',
      ];
    case 'model-server':
      return ['had a server error', 'Try again later.'];
    default:
      if (fault.kind === 'not-a-model' || status < 400) {
        return [
          `does not answer in the ${endpoint.protocol} protocol at ${endpoint.baseUrl}`,
          'Correct its base URL or protocol. Most base URLs end in /v1.',
          'address',
        ];
      }
      return ['rejected the request', 'Check its id and address.', 'modelId'];
  }
}

const QUOTE_CHARS = 240;

/** Servers echo keys, whole, masked or encoded, and they echo requests. Neither may reach a message or a log. */
function quotable(said: string, key: string | undefined, prompt: string): string {
  const words = said.slice(0, 4 * QUOTE_CHARS).split(/[\s\p{Cc}]+/u);
  if (sharesRun(words.join(' '), prompt.replace(/\s+/g, ' '), 20)) return '';
  const isSecret = (word: string) =>
    key !== undefined && (/\*{3}|[A-Za-z\d+=%]{24}/.test(word) || sharesRun(word, key, Math.min(key.length, 6)));
  const safe = words.map((word) => (isSecret(word) ? '[key]' : word)).join(' ');
  return safe.trim().slice(0, QUOTE_CHARS).replace(/\.$/, '');
}

function sharesRun(text: string, other: string, length: number): boolean {
  for (let at = 0; at + length <= text.length; at++) if (other.includes(text.slice(at, at + length))) return true;
  return false;
}
