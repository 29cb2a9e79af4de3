import type { ParsedTurn } from '../reading/exchange';
import { anyOf } from '../reading/phrases';
import { isQuestion, withoutOpeners } from '../reading/wording';
import type { NoteCandidate } from './finding';

const HOME = anyOf('repo(?:sitory)?, submodule, package, bucket, registry, dashboard, service, site');
const SET_UP = new RegExp(
  `^(?:i(?:'ve| have)? )?(?:successfully )?(?:created|added|moved|extracted|split|published|deployed|set up) (?:out )?(?:the|a|an) (?:new )?` +
    `((?:[\\w.-]+ ){0,2}[\\w.-]+?)(?: (?:as|into|to) ((?:an?|its own) (?:[\\w-]+ ){0,2}${HOME}))? (?:at|to) ` +
    '(https?://(?!localhost|127\\.)\\S+?|`[^`\\s]+`)(?=[.,:]?(?: |$))',
  'i',
);
const NAMES_A_HOME = new RegExp(`. ${HOME}$`, 'i');

/** Where a part of the project now lives, when the assistant has given it a repository, package or site of its own. */
export function findPlaces({ replies, steps, number }: ParsedTurn): NoteCandidate[] {
  if (!steps.some(({ call }) => call?.ok === true && call.command !== undefined)) return [];
  return (replies.at(-1) ?? []).flatMap(({ text }): NoteCandidate[] => {
    const [, thing, home, place] = (text.includes('/') ? SET_UP.exec(withoutOpeners(text)) : null) ?? [];
    if (!thing || !place || isQuestion(text) || (!home && !NAMES_A_HOME.test(thing))) return [];
    const body = `The ${thing} is ${home ? `${home} ` : ''}at ${place}.`;
    return [{ form: 'rule', kind: 'fact', title: `${thing} ${home ?? ''}`, body, turns: [number] }];
  });
}
