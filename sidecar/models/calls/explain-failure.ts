import { WaymarkError, type ErrorCode } from '../../protocol/errors';
import type { ModelField } from '../../protocol/fixes';
import { proxyFor } from '../../system/network';
import type { AttemptError } from './attempt-error';
import { promptText, type Endpoint, type ModelPrompt } from './call-types';

const TOO_LONG =
  /context.(?:length|window|size|limit)|maximum context|(?:prompt|input|request|message)s?.(?:is |are )?too.(?:long|large)|too many (?:input )?tokens|reduce the length|input token count|must be <= \d+\. Given/i;
const NO_CREDIT = /insufficient.(?:quota|balance|credit|funds)|credit balance|billing_|current quota|usage limit/i;
const FILTERED = /content.(?:filter|policy|management)|ResponsibleAI|requires moderation|(?:input|prompt) was flagged/i;
/** Google words every limit as a used-up quota. One that lifts within the minute says when, or is named for it. */
const BRIEF_LIMIT = /retry in [\d.]+m?s\b|PerMinute/i;
const LASTING_LIMIT = /PerDay|limit: 0\b/i;
const UNTRUSTED = /CERT|UNABLE_TO_VERIFY/;
const BAD_KEY = /authentication_error|invalid.api.key|api.key.(?:is )?(?:not valid|invalid)|incorrect api key/i;

/** Maps a failed attempt to an error code, and says whether retrying the same request may succeed. */
export function classifyError(failure: AttemptError): { code: ErrorCode; transient: boolean } {
  if (failure.kind === 'silence') return { code: 'model-timeout', transient: true };
  if (failure.kind === 'not-a-model') return { code: 'model-rejected', transient: false };
  if (failure.kind === 'unreachable' || failure.kind === 'dropped') {
    return { code: 'model-network', transient: !UNTRUSTED.test(failure.serverText) };
  }

  const { status = 500 } = failure.detail;
  if (status === 401) return { code: 'model-login', transient: false };
  if (failure.invalidJson) return { code: 'bad-model-output', transient: true };
  if (status < 500 && FILTERED.test(failure.serverText)) return { code: 'bad-model-output', transient: false };
  if (status === 429 && BRIEF_LIMIT.test(failure.serverText)) {
    return { code: 'model-quota', transient: !LASTING_LIMIT.test(failure.serverText) };
  }
  if (status === 402 || NO_CREDIT.test(failure.serverText)) return { code: 'model-quota', transient: false };
  if (status === 403 || BAD_KEY.test(failure.serverText)) return { code: 'model-login', transient: false };
  const tooLong = status === 429 ? /request too large/i : TOO_LONG;
  if (status === 413 || tooLong.test(failure.serverText)) return { code: 'model-context', transient: false };
  if (status === 429 || /rate_limit/.test(failure.serverText)) return { code: 'model-quota', transient: true };
  if (status >= 500 || status === 408 || status === 409) return { code: 'model-server', transient: true };
  return { code: 'model-rejected', transient: false };
}

/** The error for the user: the cause, the server's message if it is safe to quote, and the fix. */
export function explainFailure(failure: AttemptError, endpoint: Endpoint, prompt: ModelPrompt): WaymarkError {
  const { code, transient } = classifyError(failure);
  const [cause, advice, field] = describe(code, transient, failure, endpoint);
  const { status, serverMessage = '', codes } = failure.detail;
  const quoted = status === 401 ? '' : redactServerMessage(serverMessage, endpoint.key, promptText(prompt));
  const evidence = code === 'model-network' ? codes : [status && `HTTP ${status}`, quoted].filter(Boolean).join(': ');
  return new WaymarkError(
    code,
    `The model "${endpoint.name}" ${cause}${evidence ? ` (${evidence})` : ''}. ${advice}`,
    field && { action: 'edit-model', model: endpoint.name, field },
  );
}

function describe(
  code: ErrorCode,
  transient: boolean,
  failure: AttemptError,
  endpoint: Endpoint,
): [cause: string, advice: string, field?: ModelField] {
  const { status = 0, retryAfterMs } = failure.detail;
  switch (code) {
    case 'model-login':
      return [endpoint.key ? 'refused its key' : 'needs a key', 'Give it a valid one.', 'key'];
    case 'model-quota':
      if (!transient) return ['is out of credit or quota', 'Top up the account, or seat another model.'];
      return ['is rate-limited', `Try again ${retryAfterMs ? `in ${Math.ceil(retryAfterMs / 1000)} s` : 'later'}.`];
    case 'model-context':
      return ['found the request too long', 'Set its real context window.', 'context'];
    case 'model-timeout':
      return ['went silent', 'Check that its server is not overloaded, or seat a faster model.'];
    case 'model-network':
      return [
        `${failure.kind === 'dropped' ? 'broke off its reply' : 'could not be reached'} at ${endpoint.baseUrl}`,
        networkAdvice(transient, endpoint),
      ];
    case 'bad-model-output':
      if (transient) return ['did not keep to the JSON form asked for', 'Try again, or seat a stronger model.'];
      return ["was not shown this text, which its provider's content filter blocked", 'Use another model for it.'];
    case 'model-server':
      return ['had a server error', 'Try again later.'];
    default:
      if (failure.kind === 'not-a-model' || status < 400) {
        return [
          `does not answer in the ${endpoint.protocol} protocol at ${endpoint.baseUrl}`,
          'Correct its base URL or protocol. Most base URLs end in /v1.',
          'address',
        ];
      }
      return ['rejected the request', 'Check its id and address.', 'modelId'];
  }
}

function networkAdvice(trusted: boolean, { baseUrl }: Endpoint): string {
  if (!trusted)
    return "Its certificate is not trusted. Add its authority to the system's store, or name it in NODE_EXTRA_CA_CERTS.";
  const proxy = proxyFor(baseUrl);
  return proxy
    ? `Check the proxy at ${new URL(proxy).host}, or list the host in NO_PROXY.`
    : 'Check the network, and that its server is running.';
}

const QUOTE_CHARS = 240;

/** Makes a server's message safe to show and log. Servers echo keys (whole, masked or encoded) and prompts. */
function redactServerMessage(serverMessage: string, key: string | undefined, prompt: string): string {
  const words = serverMessage.slice(0, 4 * QUOTE_CHARS).split(/[\s\p{Cc}]+/u);
  if (sharesSubstring(words.join(' '), prompt.replace(/\s+/g, ' '), 20)) return '';
  const isSecret = (word: string) =>
    key !== undefined && (/\*{3}|[A-Za-z\d+=%]{24}/.test(word) || sharesSubstring(word, key, Math.min(key.length, 6)));
  const safe = words.map((word) => (isSecret(word) ? '[key]' : word)).join(' ');
  return safe.trim().slice(0, QUOTE_CHARS).replace(/\.$/, '');
}

function sharesSubstring(text: string, other: string, length: number): boolean {
  for (let at = 0; at + length <= text.length; at++) if (other.includes(text.slice(at, at + length))) return true;
  return false;
}
