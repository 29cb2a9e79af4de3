/** Outgoing requests, through the user's proxy and trusting the system's certificate authorities. */

import { Agent as HttpsAgent } from 'node:https';
import type { Agent } from 'node:http';
import * as tls from 'node:tls';
import type * as ProxyAgents from 'https-proxy-agent';
import { getProxyForUrl } from 'proxy-from-env';
import type { Dispatcher } from 'undici';
import type { ProxySettings } from '../protocol/sidecar';
import { readIfPresent } from './files';

const LOOPBACK = /^(?:localhost|.*\.localhost|127(?:\.\d+){3}|\[::1\]|0\.0\.0\.0)$/;
/** Where Debian, Red Hat, SUSE, and Alpine or macOS keep their authorities. */
const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];

/** Adopts a client's proxy. It goes into the environment, so that the programs which the sidecar runs use it too. */
export function useProxy({ https, http, bypass }: ProxySettings): void {
  for (const [name, value] of Object.entries({ https_proxy: https, http_proxy: http, no_proxy: bypass })) {
    process.env[name] = process.env[name.toUpperCase()] = value;
  }
}

/** The proxy for a URL, or '' for none. A local model's prompts never go to one, whatever `NO_PROXY` leaves out. */
export function proxyFor(url: string | URL): string {
  return LOOPBACK.test(new URL(url).hostname) ? '' : getProxyForUrl(String(url));
}

let trust: tls.SecureContext | undefined;

/** Node's authorities and the system's. Node reads the system's store itself from version 22.15. */
function secureContext(): tls.SecureContext {
  if (trust) return trust;
  const { getCACertificates } = tls as { getCACertificates?: (store: 'system') => string[] };
  const { NODE_EXTRA_CA_CERTS, SSL_CERT_FILE } = process.env;
  const files = [NODE_EXTRA_CA_CERTS, SSL_CERT_FILE, ...(getCACertificates ? [] : SYSTEM_BUNDLES)];
  const bundles = files.flatMap((file) => (file ? (readIfPresent(file) ?? []) : []));
  return (trust = tls.createSecureContext({
    ca: [...tls.rootCertificates, ...(getCACertificates?.('system') ?? []), ...bundles],
  }));
}

const dispatchers = new Map<string, Dispatcher>();

/** `fetch` for every request that the sidecar makes. */
export async function networkFetch(url: string | URL, init: RequestInit): Promise<Response> {
  const proxy = proxyFor(url);
  if (proxy === '' && new URL(url).protocol === 'http:') return fetch(url, init);
  const { Agent, ProxyAgent, fetch: undiciFetch } = await import('undici');
  const secure = { secureContext: secureContext() };
  const dispatcher =
    dispatchers.get(proxy) ??
    (proxy
      ? new ProxyAgent({ uri: proxy, requestTls: secure, proxyTls: secure, proxyTunnel: false })
      : new Agent({ connect: secure }));
  dispatchers.set(proxy, dispatcher);
  return undiciFetch(url, { ...init, dispatcher });
}

const agents = new Map<string, Agent>();

/** The options that do the same for `node:http` and `node:https`. */
export function networkOptions(url: URL): { agent?: Agent; secureContext?: tls.SecureContext } {
  const proxy = proxyFor(url);
  if (proxy === '' && url.protocol === 'http:') return {};
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- Loaded on first use, to keep it off the cold start.
  const { HttpsProxyAgent } = require('https-proxy-agent') as typeof ProxyAgents;
  const options = { keepAlive: true, secureContext: secureContext() };
  const agent = agents.get(proxy) ?? (proxy ? new HttpsProxyAgent(proxy, options) : new HttpsAgent(options));
  agents.set(proxy, agent);
  return { agent, secureContext: options.secureContext };
}
