import { join } from 'node:path';
import { existsSync } from 'node:fs';
import { connectSidecar } from '../../sidecar/connect/connect';
import { waymarkHome } from '../../sidecar/connect/home';

/** VS Code runs this once the extension has been uninstalled, never on an update. The notes are left alone. */
async function disconnectAgents(home: string): Promise<void> {
  if (!existsSync(home)) return;
  const sidecar = await connectSidecar({ home, script: join(__dirname, 'sidecar.js'), client: 'background' });
  try {
    await sidecar.request('agents/abandon', { folder: __dirname });
    // Its files may be about to go.
    await sidecar.request('sidecar/stop', {});
  } finally {
    sidecar.close();
  }
}

disconnectAgents(waymarkHome()).catch((error: unknown) => console.error(error));
