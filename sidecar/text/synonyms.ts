import { termsOfWord, words } from './words';

/** Abbreviations and other spellings. Commas separate the groups, and a group's first word is its standard form. */
const SYNONYMS = `
  database db dbs, configuration config, repository repo, documentation docs doc, authentication auth, environment env,
  dependency deps, directory dir folder, application app, argument arg parameter param, production prod,
  development dev, package pkg, library lib, message msg, max maximum, postgres postgresql, kubernetes k8s,
  javascript js, typescript ts, color colour, behavior behaviour, license licence, favorite favourite`;

/** Irregular and derived forms that the stemmer does not join. */
const RELATED_FORMS = `
  build built, run ran, write wrote written, choose chose chosen choice, break broke broken, go went gone, make made,
  take took taken, give gave given, get got gotten, find found, keep kept, send sent, lose lost, buy bought, win won,
  meet met, tell told, say said, see saw seen, think thought, feel felt, begin began begun, bring brought, hold held,
  teach taught, pay paid, spend spent, sell sold, throw threw thrown, catch caught, hide hid hidden, show shown,
  freeze froze frozen, grow grew grown, draw drew drawn, speak spoke spoken, eat ate eaten, drive drove driven,
  child children, person people, index indices, decide decision, fail failure, deploy deployment, lint linter,
  format formatter, log logger, pull pr`;

const wholeTerm = (word: string) => termsOfWord(word).at(-1) ?? word;

/** Pairs the term of each word in a table with the first word of its group. */
function standardFormsIn(table: string): [term: string, standard: string][] {
  return table.split(',').flatMap((group) => {
    const [standard = '', ...others] = words(group);
    return others.map((other): [string, string] => [wholeTerm(other), standard]);
  });
}

const STANDARD_TERMS = new Map(
  [SYNONYMS, RELATED_FORMS].flatMap(standardFormsIn).map(([term, standard]) => [term, wholeTerm(standard)]),
);

/** The term that stands for all the synonyms and related forms of a term from `terms`. */
export function standardTerm(term: string): string {
  return STANDARD_TERMS.get(term) ?? term;
}
