import { countShared } from '../../notes/same-subject';
import { terms } from '../../text/words';
import type { DistilRequest, NoteDraft } from '../distiller';

export type PendingNote = Pick<NoteDraft, 'name' | 'body' | 'description' | 'kind' | 'applies' | 'files'>;

const MAX_RELATED = 12;
/** Only the latest drafts are compared, so that a request full of rules takes linear time. */
const MAX_DRAFTS_COMPARED = 200;

/** The store's notes as they will be once this request's drafts are saved. */
export class PendingNotes {
  private readonly drafts = new Map<string, { draft: NoteDraft; terms: Set<string> }>();
  private readonly retired = new Set<string>();
  private readonly stored = new Set<string>();

  constructor(private readonly findStored: DistilRequest['related']) {}

  /** The notes that are closest in wording to a text. */
  related(text: string): PendingNote[] {
    const wanted = new Set(terms(text));
    const drafted = [...this.drafts.values()]
      .slice(-MAX_DRAFTS_COMPARED)
      .map(({ draft, terms: own }) => ({ draft, shared: countShared(wanted, own) }))
      .filter(({ shared }) => shared > 0)
      .sort((a, b) => b.shared - a.shared)
      .slice(0, MAX_RELATED);
    const stored = this.findStored(text, MAX_RELATED);
    for (const { name } of stored) this.stored.add(name);
    return [
      ...drafted.map(({ draft }) => draft),
      ...stored.filter(({ name }) => !this.retired.has(name) && !this.drafts.has(name)),
    ];
  }

  named(name: string): PendingNote | undefined {
    return this.drafts.get(name)?.draft ?? this.related(name).find((note) => note.name === name);
  }

  isDraft(name: string): boolean {
    return this.drafts.has(name);
  }

  get hasDrafts(): boolean {
    return this.drafts.size > 0;
  }

  write(draft: NoteDraft): void {
    const turns = [...new Set([...(this.drafts.get(draft.name)?.draft.turns ?? []), ...(draft.turns ?? [])])];
    this.drafts.set(draft.name, { draft: { ...draft, turns }, terms: new Set(terms(`${draft.name} ${draft.body}`)) });
    this.retired.delete(draft.name);
  }

  retire(name: string): void {
    this.drafts.delete(name);
    this.retired.add(name);
  }

  changes(): { notes: NoteDraft[]; retire: string[] } {
    return {
      notes: [...this.drafts.values()].map(({ draft }) => draft),
      retire: [...this.retired].filter((name) => this.stored.has(name)),
    };
  }
}
