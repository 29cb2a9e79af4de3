import { existsSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Memory } from '../memory/memory';
import { countNotes } from '../notes/note-storage';
import { offError } from '../projects/switches';
import { BUILD } from '../protocol/build';
import { failureOf } from '../protocol/errors';
import { logFile } from '../connect/home';
import type { Check, Finding } from '../protocol/sidecar';
import type { Target } from '../protocol/method-schema';
import { describeAgentSeat } from '../wording/agent-seats';
import { plural } from '../wording/format';
import { damageReports } from '../store/set-aside';
import type { Store } from '../store/store';
import { writeDurably } from '../system/files';
import { agentFindings } from '../agents/health';
import { recallFindings } from '../recall/doctor-findings';
import type { Fix } from '../protocol/fixes';
import { clockFindings } from './clock-findings';
import { presentProblems, type HealthServices, type PresentProblem } from './problems';

const ok = (detail: string): Finding => ({ state: 'ok', detail });
const warning = ({ message, fix }: { message: string; fix?: Fix }): Finding => ({
  state: 'warning',
  detail: message,
  fix,
});
const WARNINGS_SHOWN = 5;
/** A home with less room than this counts as full. */
const PROBE_BYTES = 1024 * 1024;

/** Runs every health check. A check that throws is reported as failed, and the rest still run. */
export async function runChecks(services: HealthServices, target: Target): Promise<Check[]> {
  const { home, machine, targets } = services;
  const probes: Record<string, () => Finding[] | Promise<Finding[]>> = {
    sidecar: () => [
      ok(`Waymark ${BUILD.version} on Node ${process.versions.node}, process ${process.pid}. Log: ${logFile(home)}`),
    ],
    home: () => [homeFinding(home)],
    settings: () => storeFindings(machine, 'Intact.'),
    store: () => targets.read(target, memoryFindings),
    'user scope': () => targets.read({ cwd: target.cwd, scope: 'user' }, memoryFindings),
    switch: async () => {
      const off = services.switches.offReason(await targets.place(target));
      return [off ? warning(offError(off)) : ok('Memory is on for this project.')];
    },
    // A store that cannot be opened is already reported.
    clock: () => targets.readAllScopes(target, clockFindings).catch(() => []),
    seat: () => seatFindings(services),
    history: () => historyFindings(services, target),
    recall: () => recallFindings(services, target),
    embedder: () => services.embedders.findings(),
    agents: () => agentFindings(services, target),
  };
  for (const [name, feature] of Object.entries(services.features))
    probes[name] = () => feature.findings?.(target) ?? [];
  const checks: Check[] = [];
  for (const [name, probe] of Object.entries(probes)) {
    try {
      checks.push(...(await probe()).map((finding) => ({ name, ...finding })));
    } catch (error) {
      const { message, fix } = failureOf(error);
      checks.push({ name, state: 'failed', detail: message, fix });
    }
  }
  // The list comes last, since a check that finds an agent logged in again takes that problem off it.
  return withProblems(checks, await presentProblems(services, target).catch(() => []));
}

/** Adds each of the status's problems that no check has reported, below its own check. */
function withProblems(checks: Check[], problems: PresentProblem[]): Check[] {
  const all = [...checks];
  for (const { check: name, problem } of problems) {
    const { code, message, fix } = problem;
    // The `agents` check says which hooks are lacking, in its own words.
    if (code === 'new-hooks' || checks.some(({ detail }) => detail.includes(message))) continue;
    const at = all.findLastIndex((other) => other.name === name) + 1 || all.length;
    all.splice(at, 0, { name, ...warning({ message, fix: fix?.action === 'run-doctor' ? undefined : fix }) });
  }
  return all;
}

function homeFinding(home: string): Finding {
  const probe = join(home, 'run', 'probe');
  writeDurably(probe, Buffer.alloc(PROBE_BYTES));
  rmSync(probe);
  const open = process.platform !== 'win32' && (statSync(home).mode & 0o077) !== 0;
  return open ? warning({ message: `Other users can list ${home}. Close it with "chmod 700".` }) : ok(home);
}

function memoryFindings(memory: Memory | undefined): Finding[] {
  if (!memory) return [ok('Nothing is stored yet.')];
  return storeFindings(memory.store, `${plural(countNotes(memory.store), 'note')} in ${memory.store.file}`);
}

function storeFindings(store: Store, summary: string): Finding[] {
  const [verdict] = store.all<{ quick_check: string }>('PRAGMA quick_check');
  const broken = `SQLite finds a fault in ${store.file}. Export its notes, move it away and import them.`;
  return [
    verdict?.quick_check === 'ok' ? ok(summary) : { state: 'failed', detail: broken },
    ...damageReports(store.file).map(({ at, what, lossy, path }): Finding => ({
      state: lossy ? 'failed' : 'warning',
      detail: `${at.slice(0, 10)}: ${what} The damaged part was set aside as ${path}. Delete it to clear this report.`,
    })),
  ];
}

async function seatFindings({ seats, models }: HealthServices): Promise<Finding[]> {
  try {
    const { name } = await seats.named(seats.requireSeated());
    const agent = await models.checkAgent(name, new AbortController().signal);
    const about = agent ? ` ${describeAgentSeat(agent)} The program is ${agent.program}.` : '';
    return [ok(`The distiller is ${name}.${about}`)];
  } catch (error) {
    const failure = failureOf(error);
    if (failure.code === 'no-seat' || failure.code === 'no-window') return [warning(failure)];
    throw error;
  }
}

function historyFindings({ targets, tailer, histories }: HealthServices, target: Target): Promise<Finding[]> {
  return targets
    .read(target, async (memory) => {
      const scan = memory && (await tailer.refreshIfOn(memory));
      if (!scan) return [];
      const folders = histories.folders().filter(({ path }) => existsSync(path));
      const where =
        folders.length > 0
          ? `Reading ${folders.map(({ path }) => path).join(', ')}`
          : 'No agent has a history here yet.';
      const problems = [...scan.problems, ...(await histories.unreadStrays(scan))];
      const findings = [ok(where), ...problems.slice(0, WARNINGS_SHOWN).map(warning)];
      const omitted = problems.length - WARNINGS_SHOWN;
      if (omitted <= 0) return findings;
      const message = `${plural(omitted, 'more warning')} not shown.`;
      return [...findings, warning({ message, fix: { action: 'show-history-folders' } })];
    })
    .catch(() => []);
}
