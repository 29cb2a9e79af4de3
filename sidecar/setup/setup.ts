import { loadInstaller } from '../agents';
import { readInstallRecords } from '../agents/setup/install-records';
import type { Client } from '../core/clients';
import type { Core } from '../core/core';
import { turnProjectOn } from '../core/project-commands';
import { nameOf, type Place } from '../projects/places';
import type { AgentSeatInfo } from '../protocol/agent-seats';
import { WaymarkError } from '../protocol/errors';
import type { Target } from '../protocol/method-schema';
import type { CheckedParams, Result } from '../protocol/methods';
import type { Coverage } from '../protocol/projects';
import { parseAgentSeat } from '../protocol/seat-agents';
import type { SetupPreview, SetupPrice, SetupState } from '../protocol/setup';
import { SETUP_STEPS, type SetupStep } from '../protocol/setup-steps';
import { builtinDistiller } from '../walker/builtin';
import { zeroBillFor } from '../walker/distil-request';
import type { Distiller } from '../walker/distiller';
import { createModelDistiller } from '../walker/model/model-distiller';
import { requireUsableBudget } from '../walker/runs/budget';
import { estimateRun } from '../walker/runs/candidates';
import { chooseSample, previewNotes, type SampledConversation } from './preview';
import { surveyHistory, turnsOf, withOwnOrEmptyMemory, type SurveyedConversation, type Survey } from './survey';

interface Caller {
  client: Client;
  signal: AbortSignal;
}

interface TrialDistiller {
  distiller: Distiller;
  agent?: AgentSeatInfo;
}

/** What one client's set-up has found out, and cannot store yet. It is dropped with the client. */
interface SetupDraft {
  place: string;
  survey?: Survey;
  agents: Map<string, TrialDistiller>;
}

/** The steps of setting up a project, for the terminal and the editor alike. Only `apply` changes anything. */
export class Setup {
  private readonly drafts = new WeakMap<Client, SetupDraft>();
  /** The paths of the places whose preview has been seen. */
  private readonly previewed = new Set<string>();

  constructor(private readonly core: Core) {}

  async state(target: Target): Promise<SetupState> {
    const { home, switches, seats, projects, targets } = this.core;
    const place = await this.placeOf(target);
    const on = switches.offReason(place) === undefined;
    const distiller = seats.seated() ?? null;
    const stored = await targets.read(target, (memory) => {
      const since = memory && switches.onSince(memory.id);
      return since ? { distilled: memory.ledger.hasWalks(), backlog: memory.ledger.owesBefore(since) } : undefined;
    });
    const history = on && distiller !== null && stored?.backlog === false;
    const isDone: Record<SetupStep, boolean> = {
      consent: on,
      found: on,
      distiller: distiller !== null,
      preview: on && (history || stored?.distilled === true || this.previewed.has(place.path)),
      history,
      agents: await this.isAnyAgentConnected(),
      briefing: false,
    };
    const name = place.project ? projects.info(place.project).name : nameOf(place);
    return { name, folder: place.folder, home, distiller, done: SETUP_STEPS.filter((step) => isDone[step]) };
  }

  async survey(target: Target, caller: Caller): Promise<Coverage> {
    this.drafts.delete(caller.client);
    return (await this.surveyOf(await this.placeOf(target), caller)).coverage;
  }

  async price(params: CheckedParams<'setup/price'>, caller: Caller): Promise<SetupPrice> {
    const { place, owed, distiller, agent } = await this.prepare(params, caller);
    return withOwnOrEmptyMemory(this.core, place, async (memory) => {
      const estimateOf = (conversations: SurveyedConversation[]) =>
        estimateRun(
          memory,
          distiller,
          conversations.map((one) => ({ lastAt: one.lastAt, turns: () => turnsOf(this.core, memory, one) })),
        );
      const sample = await this.sampleOf(place, owed, distiller);
      const preview = sample.length > 0 ? { conversations: sample.length, estimate: await estimateOf(sample) } : null;
      return { distiller: distiller.name, agent, owed: owed.length, estimate: await estimateOf(owed), preview };
    });
  }

  async preview(params: CheckedParams<'setup/preview'>, caller: Caller): Promise<SetupPreview> {
    const { place, owed, distiller } = await this.prepare(params, caller);
    const preview = await previewNotes(this.core, await this.sampleOf(place, owed, distiller), {
      ...params,
      distiller,
      project: place.project || place.folder,
      tools: this.core.settings.get('walk.tools', place.project),
      signal: caller.signal,
    });
    if (!preview.failure) this.previewed.add(place.path);
    return preview;
  }

  async apply(
    { target, distiller, connect }: CheckedParams<'setup/apply'>,
    { client, signal }: Caller,
  ): Promise<Result<'setup/apply'>> {
    const { models, seats } = this.core;
    const { folder } = await this.placeOf(target);
    const environment = client.agentEnvironment ?? models.agents.environment();
    const installer = await loadInstaller(this.core, environment);
    for (const files of connect) await installer.install(files, { dryRun: true });
    if (distiller !== seats.seated()) {
      await models.agents.choose(distiller, signal, environment);
      models.setSeat('primary', distiller);
    }
    this.drafts.delete(client);
    const { project, history } = await turnProjectOn(this.core, target, client);
    // A preview whose answers are never used has been paid for all the same.
    if (folder) models.relabelSpend(folder, project.id);
    const connected = [];
    for (const files of connect) connected.push(await installer.install(files, {}));
    return { project, history, connected };
  }

  /** Reads the agents' settings, since the person may have taken Waymark out of them. */
  private async isAnyAgentConnected(): Promise<boolean> {
    const records = readInstallRecords(this.core.home);
    if (records.length === 0) return false;
    const { inspectSettings } = await import('../agents/setup/connection-status');
    return records.some(({ files }) => inspectSettings(this.core.home, files).connected);
  }

  private placeOf({ cwd, project, db, scope }: Target): Promise<Place> {
    if (db !== undefined || scope === 'user')
      throw new WaymarkError('bad-usage', 'Only a project is set up. A store file and user scope need no set-up.');
    return this.core.projects.find({ cwd, project });
  }

  private async prepare(params: CheckedParams<'setup/price'>, caller: Caller) {
    const place = await this.placeOf(params.target);
    const { distiller, agent } = await this.distillerFor(params.distiller, place, caller);
    requireUsableBudget(params, distiller.name, zeroBillFor(distiller));
    return { place, distiller, agent, owed: (await this.surveyOf(place, caller)).owed };
  }

  /** A preview starts from no notes, so its answers are of use only to a project that has distilled nothing. */
  private sampleOf(place: Place, owed: SurveyedConversation[], distiller: Distiller): Promise<SampledConversation[]> {
    return withOwnOrEmptyMemory(this.core, place, async (memory) =>
      memory.ledger.hasWalks() ? [] : chooseSample(this.core, memory, owed, distiller),
    );
  }

  /** Where memory is on, the store is quick to ask. Elsewhere the transcripts are read once for each set-up. */
  private async surveyOf(place: Place, { client, signal }: Caller): Promise<Survey> {
    const survey = () => surveyHistory(this.core, place, client, signal);
    if (!this.core.switches.offReason(place)) return survey();
    return (this.draftOf(client, place).survey ??= await survey());
  }

  private async distillerFor(name: string, place: Place, { client, signal }: Caller): Promise<TrialDistiller> {
    const { seats, models } = this.core;
    if (name === builtinDistiller.name) return { distiller: builtinDistiller };
    const seat = parseAgentSeat(name);
    if (!seat || name === seats.seated())
      return { distiller: seats.prepaid.keeping(await seats.modelNamed(name)), agent: await models.agents.info(name) };

    // Starting an agent takes seconds.
    const { agents } = this.draftOf(client, place);
    let trial = agents.get(name);
    if (!trial) {
      const { caller, info } = await models.agents.onTrial(name, seat, signal, client.agentEnvironment);
      agents.set(name, (trial = { distiller: seats.prepaid.keeping(createModelDistiller(caller)), agent: info }));
    }
    return trial;
  }

  private draftOf(client: Client, { path }: Place): SetupDraft {
    const known = this.drafts.get(client);
    const draft = known?.place === path ? known : { place: path, agents: new Map<string, TrialDistiller>() };
    this.drafts.set(client, draft);
    return draft;
  }
}
