import { WaymarkError } from '../../protocol/errors';

/** Normalises an upstream URL. It is shown and stored, so it may hold no secret, and errors do not quote it. */
export function parseUpstream(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    throw new WaymarkError(
      'bad-usage',
      'The upstream must start with http:// or https://, as in https://api.openai.com/v1.',
    );
  }
  if (url.username || url.password || url.search || url.hash) {
    throw new WaymarkError(
      'bad-usage',
      'The upstream cannot hold a login, a query or a fragment. Your client sends its own key.',
    );
  }
  return (
    url.origin + url.pathname.replace(/\/+$/, '').replace(/\/chat\/completions$|(?<=\/v1)\/(?:messages|responses)$/, '')
  );
}

/**
 * Joins the upstream's path and a request's without doubling `/v1`, which Anthropic's clients add and OpenAI's do not.
 */
export function upstreamPath({ pathname }: URL, path: string): string {
  const base = pathname.replace(/\/$/, '');
  const joined = (/^\/v1(?:[/?]|$)/.test(path) ? base.replace(/\/v1$/, '') : base) + path;
  return joined.startsWith('/') ? joined : `/${joined}`;
}
