import { failureOf } from '../../protocol/errors';
import type { RecallRecord } from '../../protocol/evidence';
import type { PromptRecall } from '../../protocol/recall';
import { toConsidered, type NoteSelection } from '../select-notes';
import type { FoundCandidates } from '../find-candidates';
import { newId } from '../../system/ids';
import { scrub } from '../../text/scrub';
import { cutMiddle } from '../../text/shorten';
import type { RecallServices } from '..';

const QUERY_LOGGED_CHARS = 2000;
const QUERY_SCRUBBED_CHARS = 50_000;
export const PASSED_OVER_LOGGED = 20;

export type RecallRequest = Pick<
  RecallRecord,
  'project' | 'conversation' | 'event' | 'query' | 'shadow' | 'budgetBytes'
>;

/** Times one recall, and logs how it ended. */
export class RecallLogger {
  constructor(
    private readonly core: RecallServices,
    readonly request: RecallRequest,
    private readonly startedAt = performance.now(),
  ) {}

  /** Logs the selection and returns the caller's result, which is empty in shadow mode. */
  succeeded(selection: NoteSelection, { retriever, fallback, fallbackFix }: FoundCandidates): PromptRecall {
    const outcome = selection.block === '' ? 'nothing' : 'found';
    const id = this.log({
      outcome,
      notes: selection.selected.map(toConsidered),
      passedOver: selection.passedOver.slice(0, PASSED_OVER_LOGGED).map(toConsidered),
      block: selection.block,
      retriever,
      fallback,
      fallbackFix,
    });
    return this.request.shadow
      ? { outcome: 'off', block: '', notes: [], shadow: true, id }
      : {
          outcome,
          block: selection.block,
          notes: selection.selected.map(({ note }) => note),
          fallback,
          fallbackFix,
          id,
        };
  }

  failed(error: unknown): void {
    this.log({ outcome: 'failed', notes: [], passedOver: [], block: '', failure: failureOf(error) });
  }

  private log(ending: Omit<RecallRecord, keyof RecallRequest | 'id' | 'at' | 'elapsedMs'>): string | undefined {
    const { request: asked, core } = this;
    if (asked.project === '') return undefined;
    const elapsedMs = Math.round((performance.now() - this.startedAt) * 10) / 10;
    const record: RecallRecord = { id: newId(), at: new Date().toISOString(), ...asked, ...ending, elapsedMs };
    core.recallLogs.writeSoon(asked.project, (log) => {
      // Scrub a much longer text than is kept, since the scrubber would miss a credential that was cut in half.
      record.query = cutMiddle(scrub(cutMiddle(record.query, QUERY_SCRUBBED_CHARS)), QUERY_LOGGED_CHARS);
      try {
        log.append(record);
        core.publish('recall/logged', record);
      } catch (error) {
        core.log('recall not logged', { code: failureOf(error).code });
      }
    });
    return record.id;
  }
}
