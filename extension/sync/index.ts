import { registerCommands, requireTarget, type ExtensionParts } from '../commands/registration';
import { showSyncMenu } from './sync-menu';
import { joinServerProject, nameProject } from './matching';
import { transferBackups, setUpSync, syncNow } from './personal';
import { shareNotes } from './team';

export function registerSync({ host }: ExtensionParts): void {
  registerCommands(host, {
    setUpSync: () => setUpSync(host, requireTarget(host)),
    async syncNow() {
      const target = requireTarget(host);
      const { server, team } = await host.request('sync/status', { target });
      await ((server ?? team) ? syncNow(host, target) : showSyncMenu(host, target));
    },
    uploadConversations: () => transferBackups(host, requireTarget(host), 'upload'),
    nameProject: () => nameProject(host, requireTarget(host)),
    joinServerProject: () => joinServerProject(host, requireTarget(host)),
    manageSync: () => showSyncMenu(host, requireTarget(host)),
    shareNotes: () => shareNotes(host, requireTarget(host)),
  });
}
