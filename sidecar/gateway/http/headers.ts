import type { IncomingHttpHeaders } from 'node:http';

/** Request headers that control the gateway. They are not forwarded upstream. */
export const HEADERS = {
  conversation: 'x-waymark-conversation',
  memory: 'x-waymark-memory',
  depends: 'x-waymark-depends',
} as const;

export const REUSED_HEADER = 'x-waymark-reused';

export function headerOf(headers: IncomingHttpHeaders, name: string): string | undefined {
  return [headers[name]].flat().join(', ').trim() || undefined;
}

export function turnsMemoryOff(headers: IncomingHttpHeaders): boolean {
  return /^(?:off|false|no|0)$/i.test(headerOf(headers, HEADERS.memory) ?? '');
}

/** Every header that may be a credential, whatever the provider calls it. */
export function credentialsOf(headers: IncomingHttpHeaders): [name: string, value: string][] {
  return Object.keys(headers)
    .filter((name) => /auth|api-?key|subscription-key|token|secret|cookie/.test(name))
    .sort()
    .map((name) => [name, headerOf(headers, name) ?? '']);
}
