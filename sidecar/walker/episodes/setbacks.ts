import { isVague } from '../../ranking/common-words';
import { searchTerms } from '../../ranking/search-terms';
import { isPlantedOrder } from './account';
import { revertsCommit } from './changed-files';
import { sentencesOf } from './prose';
import type { WorkTurn } from './work-turn';

/** Why a piece of work is a dead end. */
export interface Setback {
  outcome: 'reverted' | 'reported broken';
  reason: string;
  /** The terms with which it names the work. With none, as in "undo that", it means the work just before. */
  subject: Set<string>;
}

/** Each form is tried on one clause. Its first group holds the words that say which work is meant. */
const forms = (...sources: string[]) => sources.map((source) => new RegExp(source, 'i'));

const WORK = '(?:change|commit|edit|fix|patch|refactor|attempt|workaround|approach)(?:e?s)?';
const ASKING =
  "(?:^|\\b(?:please|pls|let'?s|so|just|and|you|we|ok|okay|no|actually|git|(?:ha(?:d|ve)|needs?|want|going|decided|you) to) )";
const REVERTED = forms(
  // "Revert the guard." "I rolled back your patch."
  `(?:${ASKING}(?:revert(?:ing)?|undo|roll(?:ing)? ?back|back out)|\\b(?:I|we)(?:'ve| have)? (?:reverted|undid|rolled back|backed out))\\b(.*)`,
  // "That got reverted."
  '(.*)\\b(?:was|got|has been) (?:reverted|rolled back|backed out)',
  // "Put it back." "Scrap that approach."
  `\\b(?:(?:roll|rolled|put|change) (?:it|that|this) back|back (?:it|that|this) out|throw (?:it|that|this) (?:all )?away|back to (?:how|the way) it was)\\b`,
  `${ASKING}(?:scrap|discard|throw away|abandon|(?:drop|get rid of)(?= that| your)) (?:that|those|these|this|your|the|all)((?: \\S+){0,3}) ${WORK}\\b`,
  `${ASKING}restore the (?:previous|old|original) (?:version|code)(.*)`,
);
const BROKEN = forms(
  // "I still can't log in."
  "\\b(?:I|we) still can(?:'?t|not) (?!understand|tell|believe|decide)(.*)",
  // "The export still fails." "Still getting two e-mails."
  "(.*)(?<!\\w that (?:is|are) )\\bstill (?:fail|broken|crash|hang|happen|leak|flak|wrong|error|throw|tim(?:es|ing) out|not? |the same|there$|getting|seeing|(?:does|is)(?:n'?t| not)|(?:get|see) (?:the|an?|this|that) )",
  "^(?:(?:it|that)(?:'?s| is)? )?still (?!wait|think|want|have|curious|confus|unclear|true|use|to do|work|pass|fine|ok|good|green|running|need|look|has to|on\\b|in\\b|an? )(?:\\w+$|\\w+ing (?!this|that|it\\b|to ))",
  // "That didn't help." "Not fixed."
  `(?:^|\\b(?:that|this|it|${WORK})(?:'?s)? )(?!does(?:n'?t| not) work (?:if|when|for) )(?:(?:did|does|is|has)(?:n'?t| not) (?:seem to (?:have )?)?(?:work|help|fix|solve|do (?:it|the (?:job|trick)))|not (?:fixed|working)$|did nothing|made (?:it|things) worse|was wrong)`,
  "(.*\\b(?:your|last \\w+'s|yesterday's) .*) did(?:n'?t| not) (?:work|help|fix|do (?:it|the (?:job|trick)))",
  '^no (?:luck|change|difference|dice)$',
  // "Your fix broke the upload."
  `(?:^|\\b(?:that|this|it|you) )broke\\b|\\b${WORK} (?:\\S+ ){0,4}(?:broke\\b|(?:caused|introduced) a regression)`,
  // "Same error." "The bug is back."
  '(?:^|\\b(?:get|getting|got|have|with|for|nah|nope) (?:the )?)(?:exact )?same (?:error|problem|issue|failure|reason|result|thing happens)( (?:in|with|on) .*)?',
  '(.*\\b(?:bug|problem|issue|error|crash)s?) (?:(?:is|are|came) back$|persists?)|\\b(?:happening|failing|broken) again$',
);
const CLAUSE_END = /[,;:.!?] | [—–-] |[.!?]+$| (?=but |because )/;
/** Before a form, these make it a supposition, a ban or something to test. */
const SUPPOSED =
  /\b(?:if|unless|in case|whether|don'?t|do not|never|no need|how (?:do|to|can|would)|should (?:we|I)|able to|was going|thought|before (?:your|the)|make sure|(?:check|verify|ensure|test) that)\b/i;
const QUESTION = /^(?:does|did|is|are|was|will|would|should|what|how) (?!not\b|nothing)/i;
const ALL_WELL =
  /(?<!\b(?:if|until|sure|whether) (?:\w+ ){0,2})\b(?:works (?:fine )?now|(?:is|it'?s) (?:working|fine|fixed) now|all good|false alarm|turned out (?:to be )?fine)\b/i;
/** These name no work in particular. */
const ANY_WORK = new Set(
  searchTerms(`change commit edit fix patch refactor attempt workaround approach bug problem issue error crash test build
    last latest previous everything added did made pls please nope ugh hmm unfortunately ok yeah`),
);
/** A report comes early in a message. */
const SENTENCES_READ = 4;

const opening = (said: string) => sentencesOf(said.slice(0, 1000).replaceAll('’', "'")).slice(0, SENTENCES_READ);

/** Whether the person says that the work is sound after all. */
export function saysAllIsWell({ said }: WorkTurn): boolean {
  return opening(said).some((sentence) => ALL_WELL.test(sentence) && !/\?$|\bbut\b/i.test(sentence));
}

/** The words that name the work, in the first clause that has one of the forms. */
function subjectIn(sentences: string[], wanted: RegExp[]): string | undefined {
  for (const sentence of sentences.filter((one) => !QUESTION.test(one))) {
    for (const clause of sentence.split(CLAUSE_END).map((part) => part.trim())) {
      for (const form of wanted) {
        const match = form.exec(clause);
        if (!match) continue;
        const subject = match[1] ?? '';
        const lead = clause.startsWith(subject) ? Math.max(subject.length, match.index) : match.index;
        if (SUPPOSED.test(sentence.slice(0, sentence.indexOf(clause) + lead + 4))) continue;
        return /^ (?:all of )?(?:that|this|it|those|these)\b(?! \w+ (?:change|fix))/i.test(subject) ? '' : subject;
      }
    }
  }
  return undefined;
}

/** Whether a turn takes earlier work back or reports it broken. Only English words are recognised; a model reads any. */
export function setbackIn({ said, calls }: WorkTurn): Setback | undefined {
  const sentences = opening(said);
  // Only what comes after "it works now" can be a report.
  const current = sentences.slice(
    sentences.findLastIndex((one) => ALL_WELL.test(one.split(/\bbut\b/i).at(-1) ?? '')) + 1,
  );
  const reverted = subjectIn(current, REVERTED) ?? (calls.some(revertsCommit) ? sentences.join(' ') : undefined);
  const named = reverted ?? subjectIn(current, BROKEN);
  if (named === undefined) return undefined;
  return {
    outcome: reverted === undefined ? 'reported broken' : 'reverted',
    reason: sentences.filter((sentence) => !isPlantedOrder(sentence)).join(' '),
    subject: new Set([...searchTerms(named)].filter((term) => !isVague(term) && !ANY_WORK.has(term))),
  };
}
