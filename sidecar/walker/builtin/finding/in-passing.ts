import { anyOf, every, has } from '../reading/phrases';
import { unquoted } from '../reading/wording';

/** What a project can be asked to stay, whatever else is done to it. */
const QUALITY =
  anyOf(`(?!feel|for|bug|error|is|it|and)\\w+[- ]free(?! of), free of [\\w.-]*\\w, zero[- ](?:dep|config|cop|alloc)\\w*,
  cross[- ](?:platform|browser), (?:backwards?|forwards?)[- ]compatible, compatible with [\\w.]+(?: \\d[\\w.]*\\w?)?,
  \\w+[- ](?:agnostic|compliant), (?:platform|vendor|framework)[- ](?:independent|neutral), self-contained, portable, stateless, idempotent,
  deterministic, thread-safe, offline-first, work offline, (?:a|one) single[- ](?:file|binary),
  (?:with no|without an?y?) (?:build step|(?:\\w+ )?dependenc(?:y|ies)|frameworks?|bundler)`);
const KEPT = new RegExp(
  `\\b(keep(?:ing)?|mak(?:e|ing)) (it|this|things|everything|(?:the|our|this) [\\w.-]+(?: [\\w.-]+)??) ((?:\\w+(?:,| and) ){0,2}${QUALITY}(?: \\([^()]{3,50}\\))?(?:(?:,|,? and) ${QUALITY})*)(?![\\w-])`,
  'i',
);
/** With no other subject in sight, these can only be meant of the whole project. */
const OF_A_PROJECT = /cross|dependenc|zero|build|offline|portable|framework/i;
const DENIED = has("don't, not, never, no need, would, how, whether, if, should (?:we|i), maybe, might");
const OBJECT =
  /^(?:\w+ ){1,4}?((?:the|our) [\w.-]*\w(?: [\w.-]*\w)??)(?=[.,;!](?: |$)|$| (?:to|for|so|and|with|in|on|by|work)\b)/i;
const PATH = /(?<![\w/:.])(?:[\w-]+\/)+[\w.-]+\.[a-z]{1,5}\b/g;
const LEADING_IT = /^it(?= (?:must|has to|needs to|should)\b)/i;
/** Where one clause of a sentence ends and another, which could stand alone, begins. */
const JOINT = every(
  / [-—–]+ |[—;] ?|: |,? (?:but|and|so)(?: also)? (?=always|never|from now on|we use)|, (?:but|however),? |, (?=once |whenever )|, (?=(?:it|this \w+|the \w+) (?:must|has to|needs to)\b)|, (?=don't|never)(?<=^we\b[^,]{5,40}, )/i,
);
const SECOND_PRACTICE = /^((?:i|we) ).{5,120} and (?=(?:use|host|deploy|target) )/i;
const MOST_CLAUSES = 3;

/** What a request says that its subject must stay: "…while keeping it free of dependencies". */
export function qualityIn(sentence: string, before: string): string | undefined {
  const match = /keep|mak/i.test(sentence) && KEPT.exec(unquoted(sentence));
  if (!match) return undefined;
  const [whole, verb = '', object = '', qualities = ''] = match;
  const lead = sentence.slice(0, match.index);
  if (
    DENIED.test(
      lead
        .replace(/^would you/i, '')
        .split(/[,;] /)
        .at(-1) ?? '',
    )
  )
    return undefined;
  const end = match.index + whole.length;
  const written = sentence.slice(end - qualities.length, end);
  const named = object.includes(' ') ? object : (antecedentIn(lead) ?? antecedentIn(before));
  if (named === undefined && !OF_A_PROJECT.test(written)) return undefined;
  const thing = named ?? 'the project';
  const reason =
    /^,? (?:because|since) [^?]{8,120}$|^, (?:it|we|they) [^?]{8,120}$/.exec(sentence.slice(end))?.[0] ?? '';
  if (/^work /i.test(written)) return `${thing} must ${written}${reason}`;
  return /^keep/i.test(verb) ? `Keep ${thing} ${written}${reason}` : `${thing} must be ${written}${reason}`;
}

/** The later clauses of a sentence, each with the words that lead up to it. */
export function laterClauses(sentence: string): { lead: string; clause: string }[] {
  const joints = [...unquoted(sentence).matchAll(JOINT)].slice(0, MOST_CLAUSES);
  const clauses = joints.map(({ 0: joint, index }) => {
    const lead = sentence.slice(0, index);
    return { lead, clause: withSubject(sentence.slice(index + joint.length), lead) };
  });
  const second = SECOND_PRACTICE.test(sentence) ? [{ lead: '', clause: sentence.replace(SECOND_PRACTICE, '$1') }] : [];
  return [...clauses, ...second];
}

/** "It must run on…" with the thing that the words before it asked for in place of "it". */
export function withSubject(clause: string, before: string): string {
  const thing = LEADING_IT.test(clause) ? antecedentIn(before) : undefined;
  return thing === undefined ? clause : clause.replace(LEADING_IT, () => thing);
}

/** The files that a request names, or else the object of its verb. */
function antecedentIn(request: string): string | undefined {
  const paths = [...new Set(request.match(PATH))];
  return paths.length > 0 ? paths.slice(0, 3).join(', ') : OBJECT.exec(request)?.[1];
}
