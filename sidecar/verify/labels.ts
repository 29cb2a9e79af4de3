import * as z from 'zod';
import { WaymarkError } from '../protocol/errors';
import type { ReplayedTurn, Verdicts } from '../protocol/verify';
import { plural } from '../wording/format';
import { jsonValues } from '../system/json';
import { parseTable } from './parse-table';

const YES = ['yes', 'y', 'true', '1', 'pass', 'passed', 'success'];
const NO = ['no', 'n', 'false', '0', 'fail', 'failed', 'failure'];
const VERDICTS = ['relevant', 'incorrect', 'outcomeWith', 'outcomeWithout'] as const;
const FORM =
  'Each label needs "conversation" and "turn", and any of "relevant", "incorrect", "outcome_with" and "outcome_without".';

export interface TurnLabel {
  place: string;
  conversation: string;
  file?: string;
  turn: number;
  verdicts: Verdicts;
}

type RawLabel = [place: string, fields: Map<string, string>];

const Fields = z.record(z.string(), z.unknown());
const keyOf = (name: string) => name.toLowerCase().replace(/[^a-z]/g, '');

/** Reads JSON Lines, or the table that `verify` wrote with its last columns filled in. Any bad label fails the file. */
export function parseLabels(text: string, file: string): TurnLabel[] {
  const fault = (problem: string) => new WaymarkError('bad-input', `${file}: ${problem}`);
  const entries = /^\s*[[{]/.test(text) ? jsonEntries(text) : tableEntries(text);
  const labels = entries.flatMap(([place, fields]): TurnLabel[] => {
    // The table puts an apostrophe before text that a spreadsheet would otherwise compute.
    const [conversation, from] = ['conversation', 'file'].map(
      (name) => fields.get(name)?.replace(/^'/, '') || undefined,
    );
    const verdicts: Verdicts = {};
    for (const name of VERDICTS) {
      const value =
        fields
          .get(keyOf(name))
          ?.toLowerCase()
          .replace(/^([01])[.,]0+$/, '$1') ?? '';
      if (YES.includes(value) || NO.includes(value)) verdicts[name] = YES.includes(value);
      else if (value !== '') throw fault(`${place} has "${value}" for ${name}. Write yes or no, or leave it empty.`);
    }
    const turn = Number(fields.get('turn'));
    if (conversation === undefined || !Number.isInteger(turn) || turn < 1)
      throw fault(`${place} is not a label. ${FORM}`);
    return Object.keys(verdicts).length > 0 ? [{ place, conversation, file: from, turn, verdicts }] : [];
  });
  if (labels.length === 0) throw fault(`there is no label in it. ${FORM}`);
  return labels;
}

function jsonEntries(text: string): RawLabel[] {
  return Array.from(jsonValues(text, 'label'), ([place, value]) => {
    const fields = Object.entries(Fields.safeParse(value).data ?? {}).filter(([, one]) => one !== null);
    return [
      place,
      new Map(fields.map(([name, one]) => [keyOf(name), typeof one === 'string' ? one.trim() : JSON.stringify(one)])),
    ];
  });
}

function tableEntries(text: string): RawLabel[] {
  for (const delimiter of ['\t', ',', ';', '|']) {
    const rows = parseTable(text, delimiter);
    const isHeader = (cells: string[]) => ['conversation', 'turn'].every((name) => cells.map(keyOf).includes(name));
    const top = rows.findIndex(({ cells }) => isHeader(cells));
    const names = rows[top]?.cells.map(keyOf);
    if (!names) continue;
    return rows
      .slice(top + 1)
      .filter(({ cells }) => cells.length > 1 && !isHeader(cells))
      .map(({ line, cells }) => [`line ${line}`, new Map(names.map((name, at) => [name, cells[at] ?? '']))]);
  }
  return [];
}

/** Copies each label's verdicts onto its turn, and returns any warnings. */
export function applyLabels(rows: readonly ReplayedTurn[], labels: readonly TurnLabel[]): string[] {
  const stray = labels.filter(({ place, conversation, file, turn, verdicts }) => {
    const [row, other] = rows.filter(
      (one) =>
        one.turn === turn && [one.conversation, one.file].includes(conversation) && one.file === (file ?? one.file),
    );
    if (other)
      throw new WaymarkError(
        'bad-input',
        `The label at ${place} fits several conversations named "${conversation}". Add its "file".`,
      );
    if (row) Object.assign(row, verdicts);
    return !row;
  });
  const advice = 'Run verify without labels to see which turns are replayed.';
  if (stray.length === labels.length) throw new WaymarkError('bad-input', `No label names a replayed turn. ${advice}`);
  return stray.length > 0
    ? [`${plural(stray.length, 'label')} named no replayed turn, the first at ${stray[0]?.place ?? ''}. ${advice}`]
    : [];
}
