import type { Conversation } from '../conversations/catalogue';
import type { EditorModel } from '../models/callers';
import type { Endpoint } from '../models/calls/call-types';
import type { Models } from '../models/models';
import { parseSeat } from '../models/seat-settings';
import { failureOf, WaymarkError, type ErrorCode, type Failure } from '../protocol/errors';
import type { Fix } from '../protocol/fixes';
import { SOURCE_NAMES } from '../protocol/kinds';
import { isModelFault, needsPerson } from '../protocol/model-faults';
import { SEAT_AGENT_NAMES } from '../protocol/seat-agents';
import { builtinDistiller } from './builtin';
import type { Distiller } from './distiller';
import { editorDistiller, modelDistiller } from './model';
import { createModelDistiller } from './model/model-distiller';
import { PrepaidAnswers } from './prepaid-answers';

/** How the model that answered a gateway's conversation can be called, or why it cannot. */
export type BorrowedModelResult = { name: string } | { endpoint: Endpoint } | { refused: string; fix?: Fix };
type BorrowedModelFinder = (project: string, conversation: string) => BorrowedModelResult | undefined;

/**
 * Chooses the distiller. It skips an empty seat but never a broken one, since that would bill a model that the user did
 * not expect.
 */
export class DistillerSeats {
  readonly prepaid = new PrepaidAnswers((from, to) => this.models.transferSpend(from, to));
  private findBorrowedModel?: BorrowedModelFinder;

  constructor(
    private readonly models: Models,
    /** Finds an editor's model in some open window. */
    private readonly editorModel: (id: string) => EditorModel | undefined,
  ) {}

  borrowFrom(findBorrowedModel: BorrowedModelFinder): void {
    this.findBorrowedModel = findBorrowedModel;
  }

  /** The name in the Primary seat, else in the Secondary. */
  seated(): string | undefined {
    const { primary, secondary } = this.models.seats();
    return [primary, secondary].find((name) => name !== 'none');
  }

  requireSeated(): string {
    const name = this.seated();
    if (name === undefined) throw this.noSeat('No seat is set, so nothing can distil.');
    return name;
  }

  /** Throws if the seat has changed, since a run was priced for one distiller and must not spend on another. */
  requireStillSeated(name: string): void {
    if (this.seated() === name) return;
    throw new WaymarkError('no-seat', `The run was on ${name}, which is no longer seated.`, { action: 'continue-run' });
  }

  async named(name: string): Promise<Distiller> {
    return name === builtinDistiller.name ? builtinDistiller : this.prepaid.spending(await this.modelNamed(name));
  }

  /** A model's distiller that makes every call, whatever a preview has paid for. */
  async modelNamed(name: string): Promise<Distiller> {
    const seat = parseSeat(name);
    if (seat.kind !== 'editor') return modelDistiller(this.models, name);
    const model = this.editorModel(seat.id);
    if (model) return editorDistiller(this.models, model);
    throw new WaymarkError(
      'no-window',
      `The editor's model ${seat.id} is seated, and no open window offers it. Turns wait until you open VS Code.`,
      { action: 'choose-distiller' },
    );
  }

  /**
   * The seated distiller. With both seats empty, it is the model that answers the conversation, if Waymark can call it.
   */
  async forConversation({ id, model, source }: Conversation, project: string): Promise<Distiller> {
    const name = this.seated() ?? model;
    if (name !== null) return this.named(name);
    const borrowed = this.findBorrowedModel?.(project, id);
    if (borrowed && 'name' in borrowed) return this.named(borrowed.name);
    if (borrowed && 'endpoint' in borrowed)
      return createModelDistiller(await this.models.borrowedCaller(borrowed.endpoint));
    if (borrowed) throw this.noSeat(`No seat is set. ${borrowed.refused}`, borrowed.fix);
    throw this.noSeat(
      `No seat is set, and a ${SOURCE_NAMES[source]} conversation has no endpoint that Waymark can call.`,
    );
  }

  /** What keeps the seated distiller from working until the person acts, whether or not any turn waits for it. */
  problem(): Failure | undefined {
    const name = this.seated();
    if (name === undefined) return undefined;
    const gone = this.models.seatedButGone(name);
    if (gone) return failureOf(gone);
    const fault = this.models.faults.of(name);
    return fault && needsPerson(fault.code) ? fault : undefined;
  }

  /** The settings that a walk's failure depended on, as a text that changes when any of them does. */
  setupFor(conversation: Pick<Conversation, 'model'>, code: ErrorCode): string {
    const { models } = this;
    const name = this.seated() ?? conversation.model;
    const distiller = name === null ? [] : [models.faults.stampOf(name), models.givenContext(name)];
    if (code !== 'cap-reached') return distiller.join(' ');
    const { day, usd, requests, tokens } = models.capState();
    return [...distiller, day, usd.cap, requests.cap, tokens.cap].join(' ');
  }

  /**
   * A walk's failure as it stands now, or undefined if its cause has gone. `setup` is what `setupFor` gave when the walk
   * failed.
   */
  standingFailure(conversation: Pick<Conversation, 'model'>, failure: Failure, setup: string): Failure | undefined {
    const { code } = failure;
    if (code === 'memory-off' || setup !== this.setupFor(conversation, code)) return undefined;
    const name = this.seated() ?? conversation.model;
    if (name === null) return failure;
    const seat = parseSeat(name);
    if (code === 'no-window' && seat.kind === 'editor' && this.editorModel(seat.id)) return undefined;
    if (!isModelFault(code))
      return code === 'bad-model-output' ? { fix: { action: 'choose-distiller' }, ...failure } : failure;
    const fault = this.models.faults.of(name);
    return (
      fault && {
        fix: seat.kind === 'editor' ? { action: 'choose-distiller' } : { action: 'test-model', model: name },
        ...fault,
      }
    );
  }

  private noSeat(message: string, fix?: Fix): WaymarkError {
    if (fix && fix.action !== 'choose-distiller') return new WaymarkError('no-seat', message, fix);
    const agents = this.models.agents.installed();
    if (agents.length === 0) return new WaymarkError('no-seat', message, { action: 'choose-distiller' });
    const names = agents.map((agent) => SEAT_AGENT_NAMES[agent]).join(' or ');
    const offer = `${names} can distil with no key, drawing on your plan's limits.`;
    return new WaymarkError('no-seat', `${message} ${offer}`, { action: 'choose-distiller', agents });
  }
}
