import { join } from 'node:path';
import { connectSidecar } from '../connect/connect';
import type { Connection } from '../connect/connection';

/**
 * Requests for a client that lives long and asks rarely. Each makes its own connection, so the sidecar can exit when
 * idle, crash or be replaced in between. `timeoutMs` covers connecting and the answer together.
 */
export function connectingPerCall(home: string, timeoutMs: number): Connection['request'] {
  return async (method, params, signal) => {
    const deadline = AbortSignal.timeout(timeoutMs);
    const script = join(__dirname, 'sidecar.js');
    const connection = await connectSidecar({ home, script, client: 'background', timeoutMs });
    try {
      return await connection.request(method, params, signal ? AbortSignal.any([signal, deadline]) : deadline);
    } finally {
      connection.close();
    }
  };
}
