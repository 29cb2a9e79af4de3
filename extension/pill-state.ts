import type { Prices } from '../sidecar/protocol/models';
import type { Status } from '../sidecar/protocol/sidecar';
import { plural } from '../sidecar/wording/format';
import { advise, type FixButton } from '../webview/shared/fixes';
import type { EditorProblem } from '../webview/shared/messages';
import { activeRunPill, interruptedRunPill } from './pill-run';

export interface PillInput {
  trusted: boolean;
  hasFolder: boolean;
  status: Status | undefined;
  problems: EditorProblem[];
  /** What the run's distiller charges, if that is known. */
  prices?: Prices | null;
}

export interface PillState {
  icon: string;
  label: string;
  /** Plain text, a paragraph each. The first says what state it is in. */
  lines: string[];
  /** The fixes for the problems among the lines. */
  buttons?: FixButton[];
  attention?: boolean;
}

/** What the status bar says. A run comes first, since it spends money, and then anything that needs attention. */
export function pillState({ trusted, hasFolder, status, problems, prices }: PillInput): PillState {
  const off = (why: string) => ({ icon: 'circle-slash', label: 'Memory off', lines: [why] });
  if (!trusted) return off('Waymark reads and stores nothing in Restricted Mode.');
  const active = status?.run?.active ? status.run : undefined;
  const advice = problems.map(advise);
  const messages = advice.map(({ message }) => message);
  const fixes = [...(active?.cause ? [advise(active.cause)] : []), ...advice].flatMap(({ button }) => button ?? []);
  const buttons = [...new Map(fixes.map((button) => [JSON.stringify(button), button])).values()];
  if (active)
    return {
      ...activeRunPill(
        active,
        messages.filter((_, at) => problems[at]?.message !== active.cause?.message),
        prices,
      ),
      buttons,
    };
  if (problems.length > 0)
    return { icon: 'warning', label: 'Memory needs attention', lines: messages, buttons, attention: true };
  if (!hasFolder) return off('Open a folder to give it a memory.');
  if (!status) return { icon: 'loading~spin', label: 'Memory', lines: ['Waymark is starting.'] };
  if (!status.on) return off('Memory is off for this project. Click to turn it on.');

  const lines = [
    `${status.project?.name ?? 'This project'} has ${plural(status.notes, 'note')}${status.episodes ? ` and ${plural(status.episodes, 'episode')}` : ''}.`,
    ...(status.newRules ? [`${plural(status.newRules, 'new rule')} to review in the Memory view.`] : []),
    ...(status.owed > 0 ? [`${plural(status.owed, 'conversation')} not yet ingested.`] : []),
  ];
  const interrupted = status.run && interruptedRunPill(status.run, lines);
  if (interrupted) return interrupted;
  return status.walking
    ? { icon: 'sync~spin', label: 'Walking', lines: ['Filing the latest turns.', ...lines] }
    : { icon: 'bookmark', label: plural(status.notes, 'note'), lines };
}
