import { join } from 'node:path';
import { connectSidecar } from '../connect/connect';
import type { Connection } from '../connect/connection';
import { failureOf, WaymarkError } from '../protocol/errors';
import { describeFailure } from '../wording/fixes';
import { unlessSwitchedOff } from '../connect/switched-off';

/**
 * A request function for the MCP server and the typed client, which live long and ask rarely. Each call makes its own
 * connection, so the sidecar can exit when idle, crash or be replaced in between. `timeoutMs` covers connecting and
 * the answer together. Errors pass on to other people's programs, so their messages already word the fix.
 */
export function createPerCallRequest(home: string, timeoutMs: number): Connection['request'] {
  return unlessSwitchedOff(async (method, params, signal) => {
    const deadline = AbortSignal.timeout(timeoutMs);
    const script = join(__dirname, 'sidecar.js');
    let connection: Connection | undefined;
    try {
      connection = await connectSidecar({ home, script, client: 'background', timeoutMs });
      return await connection.request(method, params, signal ? AbortSignal.any([signal, deadline]) : deadline);
    } catch (error) {
      const failure = failureOf(error);
      throw new WaymarkError(failure.code, describeFailure(failure));
    } finally {
      connection?.close();
    }
  });
}
