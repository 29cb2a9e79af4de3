import { join } from 'node:path';
import { existsSync } from 'node:fs';
import { connectSidecar } from '../../sidecar/connect/connect';
import { waymarkHome } from '../../sidecar/connect/home';

/**
 * VS Code runs this script after an uninstall, never on an update. It removes the agents' hooks and keeps the notes.
 */
async function disconnectAgents(home: string): Promise<void> {
  if (!existsSync(home)) return;
  const sidecar = await connectSidecar({ home, script: join(__dirname, 'sidecar.js'), client: 'background' });
  try {
    await sidecar.request('agents/abandon', { folder: __dirname });
    // The editor is about to delete the files that the sidecar runs from.
    await sidecar.request('sidecar/stop', {});
  } finally {
    sidecar.close();
  }
}

disconnectAgents(waymarkHome()).catch((error: unknown) => console.error(error));
