import { registerCommands, requireTarget, type Parts } from '../commands/command';
import { manage } from './manage';
import { moveBackups, nameProject, setUp, syncNow } from './personal';
import { shareNotes } from './team';

export function registerSync({ host }: Parts): void {
  registerCommands(host, {
    setUpSync: () => setUp(host, requireTarget(host)),
    async syncNow() {
      const target = requireTarget(host);
      const { server, team } = await host.request('sync/status', { target });
      await ((server ?? team) ? syncNow(host, target) : manage(host, target));
    },
    uploadConversations: () => moveBackups(host, requireTarget(host), 'upload'),
    nameProject: () => nameProject(host, requireTarget(host)),
    manageSync: () => manage(host, requireTarget(host)),
    shareNotes: () => shareNotes(host, requireTarget(host)),
  });
}
