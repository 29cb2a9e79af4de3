import { join } from 'node:path';
import { HistoryScanner } from '../conversations/history-scanner';
import { Privacy } from '../conversations/privacy';
import { Memories } from '../memory/memories';
import { createModels } from '../models/models';
import { PermissionGuards } from '../projects/permission-guards';
import { Projects } from '../projects/projects';
import { Settings } from '../projects/settings';
import { Switches } from '../projects/switches';
import type { Publish } from '../protocol/methods';
import { Ranker } from '../ranking/ranker';
import { MACHINE_FORMAT } from '../store/machine-format';
import { openStore } from '../store/open';
import type { Log } from '../system/log';
import { ExplicitWalks } from '../walker/explicit-walks';
import { LiveWalker } from '../walker/live-walker';
import { Runs } from '../walker/runs/runs';
import { DistillerSeats } from '../walker/distiller-seats';
import { recheckIfDue } from '../walker/recheck-notes';
import { removeImportedCopies } from '../walker/reread/imported-copies';
import { Tailer } from '../walker/tailer';
import { Clients } from './clients';
import { ClockRepair } from './clock-repair';
import { EditorModels } from './editor-models';
import { Embedders } from './embedders';
import { Targets } from './targets';

const STATUS_GAP_MS = 200;

export type Core = Awaited<ReturnType<typeof createCore>>;

/** Creates what every feature builds on: the stores, projects, models, the walker and the ranker. */
export async function createCore(home: string, log: Log) {
  const clients = new Clients();
  const publish = withStatusThrottled(clients.publish);
  const statusChanged = () => publish('status/changed', {});

  const machine = await openStore(join(home, 'machine', 'store.sqlite'), MACHINE_FORMAT);
  const settings = new Settings(machine);
  const switches = new Switches(machine);
  const projects = new Projects(machine, switches);
  const guards = new PermissionGuards(machine);
  const privacy = new Privacy(machine);
  const histories = new HistoryScanner(machine);
  const memories = new Memories(home);
  const clockRepair = new ClockRepair(machine, log);
  clockRepair.check();
  memories.aroundUse((memory) => clockRepair.check(memory));
  memories.onChange(statusChanged);
  memories.onOpen((memory) => removeImportedCopies(memory, log));
  memories.onOpen((memory) => recheckIfDue(memory, log));
  memories.locateWith((id) => projects.info(id).folders);
  const targets = new Targets(projects, switches, memories);
  const models = createModels({ machine, settings, home, now: Date.now });
  const editorModels = new EditorModels(clients);
  const seats = new DistillerSeats(models, (id) => editorModels.find(id));
  const live = new LiveWalker({ memories, settings, switches, seats, privacy, publish, log });
  const tailer = new Tailer({ memories, histories, settings, switches, guards, live, log });
  const explicitWalks = new ExplicitWalks({ memories, settings, seats, live, tailer, guards, privacy, publish });
  const runs = new Runs({
    machine,
    memories,
    settings,
    models,
    seats,
    switches,
    tailer,
    guards,
    privacy,
    publish,
    watched: () => clients.hasForegroundClient(),
  });

  const embedders = new Embedders({ home, log, machine, settings, switches, memories, models });
  const ranker = new Ranker(embedders.embedding, Date.now);
  memories.onChange((memory, changes) => {
    if (changes.some(({ table }) => table === 'notes')) embedders.embedding.follow(memory);
  });

  machine.onCommit((changes) => {
    statusChanged();
    // A changed seat, key, cap or pace may unblock turns that are waiting for a walk.
    if (changes.some(({ table }) => ['settings', 'models', 'agent_seats'].includes(table))) tailer.catchUp();
  });
  const shared = { machine, settings, switches, projects, histories, memories, targets, models, editorModels, seats };
  return {
    home,
    log,
    clients,
    publish,
    ...shared,
    guards,
    privacy,
    embedders,
    ranker,
    live,
    tailer,
    explicitWalks,
    runs,
  };
}

function withStatusThrottled(publish: Publish): Publish {
  let pending: NodeJS.Timeout | undefined;
  return (event, params) => {
    if (event !== 'status/changed') {
      publish(event, params);
      return;
    }
    pending ??= setTimeout(() => {
      pending = undefined;
      publish(event, params);
    }, STATUS_GAP_MS);
  };
}
