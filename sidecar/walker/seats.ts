import type { Conversation } from '../conversations/catalogue';
import type { EditorModel } from '../models/callers';
import type { Endpoint } from '../models/calls/exchange';
import type { Models } from '../models/models';
import { seatNamed } from '../models/seats';
import { WaymarkError } from '../protocol/errors';
import { SOURCE_NAMES } from '../protocol/kinds';
import { builtinDistiller } from './builtin';
import type { Distiller } from './distiller';
import { editorDistiller, modelDistiller } from './model';
import { distillerOver } from './model/distil';

const FILL_A_SEAT =
  'Run "waymark seat primary builtin" for the free built-in extractor, or seat a model of your own ("waymark model add").';

/** How the model that answered a gateway's conversation can be called, or why it cannot. */
export type Loan = { name: string } | { endpoint: Endpoint } | { refused: string };
type Lender = (project: string, conversation: string) => Loan | undefined;

/** Chooses the distiller. It falls back past an empty seat and never past a broken one, which would move the bill. */
export class Seats {
  private lender?: Lender;

  constructor(
    private readonly models: Models,
    /** Finds an editor's model in some open window. */
    private readonly editorModel: (id: string) => EditorModel | undefined,
  ) {}

  borrowFrom(lender: Lender): void {
    this.lender = lender;
  }

  /** The name in the Primary seat, else in the Secondary. */
  seated(): string | undefined {
    const { primary, secondary } = this.models.seats();
    return [primary, secondary].find((name) => name !== 'none');
  }

  requireSeated(): string {
    const name = this.seated();
    if (name === undefined) throw new WaymarkError('no-seat', `No seat is set, so nothing can distil. ${FILL_A_SEAT}`);
    return name;
  }

  /** A run was priced for one distiller, and spends on no other. */
  requireStillSeated(name: string): void {
    if (this.seated() === name) return;
    throw new WaymarkError(
      'no-seat',
      `The run was on ${name}, which is no longer seated. "waymark ingest" prices what is left afresh.`,
    );
  }

  async named(name: string): Promise<Distiller> {
    const seat = seatNamed(name);
    if (seat.kind === 'builtin') return builtinDistiller;
    if (seat.kind !== 'editor') return modelDistiller(this.models, name);
    const model = this.editorModel(seat.id);
    if (model) return editorDistiller(this.models, model);
    throw new WaymarkError(
      'no-window',
      `The editor's model ${seat.id} is seated, and no open window offers it. Turns wait until you open VS Code.`,
    );
  }

  /** With both seats empty, the model that answers the conversation, if Waymark can call it. */
  async forConversation({ id, model, source }: Conversation, project: string): Promise<Distiller> {
    const name = this.seated() ?? model;
    if (name !== null) return this.named(name);
    const loan = this.lender?.(project, id);
    if (loan && 'name' in loan) return this.named(loan.name);
    if (loan && 'endpoint' in loan) return distillerOver(await this.models.borrowedCaller(loan.endpoint));
    if (loan) throw new WaymarkError('no-seat', `No seat is set. ${loan.refused} ${FILL_A_SEAT}`);
    throw new WaymarkError(
      'no-seat',
      `No seat is set, and a ${SOURCE_NAMES[source]} conversation has no endpoint that Waymark can call. ${FILL_A_SEAT}`,
    );
  }
}
