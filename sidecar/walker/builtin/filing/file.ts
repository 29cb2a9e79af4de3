import { countShared } from '../../../notes/same-subject';
import { sha256 } from '../../../system/ids';
import { words } from '../../../text/words';
import type { NoteCandidate } from '../finding/finding';
import { bearingOn, sameToolchain } from '../finding/shell';
import { coverage, gist } from '../reading/vocabulary';
import { asSentence } from '../reading/wording';
import { AMENDED, leftStanding, withException, without, withRule, withSettlement } from './amending';
import { descriptionOf, namesFor } from './naming';
import type { NotebookEntry, Notebook } from './notebook';
import { subjectOf } from './subject';

/** The share of the shorter text's terms that two settlements must have in common to be on one subject. */
const SAME_SETTLEMENT = 0.6;
const AMENDED_SETTLEMENT = 0.25;
const SAME_RESULT = 0.75;
const MOST_FILES = 8;
const FILE_NAME = /^(?:[\w.-]+\/)+[\w-]+(?:\.[\w-]+)*\.[a-z]{1,5}$/;

interface Update {
  name: string;
  body: string;
}

/** Writes a finding into the notebook: as an update where a note has its subject, and otherwise as a new note. */
export function file(found: NoteCandidate, notebook: Notebook, saidAt: string | undefined): void {
  const finding = asAmended(found, notebook, saidAt);
  takeBack(finding, notebook);
  if (finding.body === '') return;
  const update = finding === found ? updateFor(finding, notebook) : undefined;
  if (!update && finding.form === 'exception') return;
  if (update && update.body === notebook.named(update.name)?.body) return;
  const name = update?.name ?? freeName(finding, notebook);
  const body =
    update?.body ?? (finding.form === 'settlement' && finding.amends ? `${AMENDED}${finding.body}` : finding.body);
  // A note that changes only in part is still the kind of note that it was.
  const kind = (body === finding.body ? undefined : notebook.named(name)?.kind) ?? finding.kind;
  write({ name, body }, { ...finding, kind }, notebook);
}

/** What is left of a settlement whose amendment was filed before it, as happens when the newest is ingested first. */
function asAmended(finding: NoteCandidate, notebook: Notebook, saidAt: string | undefined): NoteCandidate {
  if (finding.form !== 'settlement' || saidAt === undefined) return finding;
  const later = notebook.near(finding.body).filter(({ body, date = '' }) => body.startsWith(AMENDED) && date > saidAt);
  const best = closest(finding.body, later);
  if (!best || best.shared < 3 || best.share < AMENDED_SETTLEMENT) return finding;
  const trimmed = (body: string) => {
    const standing = leftStanding(body, best.entry.body).join('; ');
    return standing === '' ? '' : asSentence(standing);
  };
  // What it replaces was trimmed in the same way when that was filed.
  const replaces = (finding.replaces ?? []).flatMap((body) => [body, trimmed(body)]).filter((body) => body !== '');
  return { ...finding, amends: false, body: trimmed(finding.body), replaces };
}

function write({ name, body }: Update, { kind, turns, files = [], cues }: NoteCandidate, notebook: Notebook): void {
  const named = words(body).filter(
    (word) => FILE_NAME.test(word) && !body.includes(`/${word}`) && !body.includes(`.${word}`),
  );
  const all = [...new Set([...files, ...named])].slice(0, MOST_FILES);
  notebook.write({ name, body, description: descriptionOf(body), kind, turns, files: all, ...(cues && { cues }) });
}

/** Removes the passages that a finding replaces, and any note that this leaves empty. */
function takeBack(finding: NoteCandidate, notebook: Notebook): void {
  for (const passage of finding.replaces ?? []) {
    const holder = notebook.near(passage).find(({ body }) => body.includes(passage));
    if (!holder) continue;
    const rest = without(holder.body, passage);
    if (rest === '') notebook.strike(holder.name);
    else
      write(
        { name: holder.name, body: finding.body === '' ? rest : withSettlement(rest, finding.body) },
        finding,
        notebook,
      );
  }
}

function updateFor(finding: NoteCandidate, notebook: Notebook): Update | undefined {
  const { form, body } = finding;
  if (form === 'command') return commandUpdate(finding, notebook);
  const topic = [...subjectOf(body).topic.values()].join(' ');
  const near = [...new Set([...notebook.near(`${topic} ${body}`), ...notebook.near(topic)])];
  const same = near.find((entry) => entry.body.includes(body));
  if (same) return same;
  if (form === 'result' || form === 'design') {
    const twin = near.find((entry) => entry.kind === 'result' && coverage(body, entry.body) >= SAME_RESULT);
    return twin && { name: twin.name, body };
  }
  const rules = near.filter(
    ({ kind }) => kind !== 'result' && (kind === 'procedure') === (finding.kind === 'procedure'),
  );
  if (form === 'exception') return exceptionUpdate(finding, rules);
  return (form === 'settlement' ? settlementUpdate(finding, rules) : undefined) ?? ruleUpdate(body, rules, notebook);
}

/** Updates the first note on a rule's subject, and strikes any other that the rule leaves with nothing to say. */
function ruleUpdate(rule: string, entries: NotebookEntry[], notebook: Notebook): Update | undefined {
  const [first, ...others] = entries.flatMap((entry) => {
    const body = withRule(entry.body, rule);
    return body === undefined ? [] : [{ name: entry.name, body }];
  });
  for (const other of others) if (other.body === rule) notebook.strike(other.name);
  return first;
}

function settlementUpdate({ body, amends }: NoteCandidate, entries: NotebookEntry[]): Update | undefined {
  const best = closest(body, entries);
  if (!best || best.shared < 3 || best.share < (amends ? AMENDED_SETTLEMENT : SAME_SETTLEMENT)) return undefined;
  if (!amends && best.shared < 6) return undefined;
  return { name: best.entry.name, body: withSettlement(best.entry.body, body) };
}

function exceptionUpdate({ body }: NoteCandidate, entries: NotebookEntry[]): Update | undefined {
  const best = closest(body, entries);
  return best && best.shared >= 2 ? { name: best.entry.name, body: withException(best.entry.body, body) } : undefined;
}

function closest(
  text: string,
  entries: NotebookEntry[],
): { entry: NotebookEntry; shared: number; share: number } | undefined {
  const own = gist(text);
  const scored = entries.map((entry) => {
    const other = gist(entry.body);
    const shared = countShared(own, other);
    return { entry, shared, share: shared / Math.min(own.size, other.size) };
  });
  return scored.sort((a, b) => b.shared - a.shared)[0];
}

/** A job keeps one note for each tool that does it. What the person says to run replaces what was seen to run. */
function commandUpdate(finding: NoteCandidate, notebook: Notebook): Update | undefined {
  const [purpose, command = ''] = finding.body.split('`');
  for (const name of namesFor(finding)) {
    const entry = notebook.named(name);
    if (!entry) return undefined;
    const [knownPurpose, known = ''] = entry.body.split('`');
    if (purpose !== knownPurpose) continue;
    const bearing = finding.amends && sameToolchain(known, command) ? 'replaces' : bearingOn(known, command);
    if (bearing !== 'another') return bearing === 'replaces' ? { name, body: finding.body } : entry;
  }
  return undefined;
}

function freeName(finding: NoteCandidate, notebook: Notebook): string {
  let first: string | undefined;
  for (const name of namesFor(finding)) {
    if (!notebook.named(name)) return name;
    first ??= name;
  }
  return `${first ?? 'note'}-${sha256(finding.body).slice(0, 6)}`;
}
