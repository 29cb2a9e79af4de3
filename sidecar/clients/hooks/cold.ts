import { join } from 'node:path';
import { connectSidecar } from '../../protocol/connect';
import type { Connection } from '../../protocol/connection';

/** The usual way in, which starts or replaces the sidecar. It is built apart, so that a warm hook never reads it. */
export function connectOrStart(home: string): Promise<Connection> {
  return connectSidecar({ home, script: join(__dirname, 'sidecar.mjs'), client: 'background' });
}
