/** The terms that notes are indexed and searched by: those of `text/words.ts`, with synonyms and inflections made one. */

import { TOOL_GROUPS } from '../text/known-tools';
import { standardTerm } from '../text/synonyms';
import { termsOfWord, words } from '../text/words';
import { stemByScript } from './script-stems';

const searchTerm = (term: string) => stemByScript(standardTerm(term));

/** The search terms of one item from `words`. An identifier's whole form comes last. */
export function searchTermsOfWord(word: string): string[] {
  return termsOfWord(word).map(searchTerm);
}

/** Visits each search term of a text, in order and with repeats. */
export function eachSearchTerm(text: string, visit: (term: string) => void): void {
  for (const word of words(text)) for (const term of termsOfWord(word)) visit(searchTerm(term));
}

export function searchTerms(text: string): Set<string> {
  const found = new Set<string>();
  eachSearchTerm(text, (term) => found.add(term));
  return found;
}

const ROLES_BY_TOOL = new Map<string, string[]>();
for (const { role, names } of TOOL_GROUPS) {
  if (role === undefined) continue;
  for (const tool of new Set(words(names).flatMap((name) => searchTermsOfWord(name).slice(-1)))) {
    ROLES_BY_TOOL.set(tool, [...(ROLES_BY_TOOL.get(tool) ?? []), ...searchTerms(role)]);
  }
}

/** The search terms for a tool's role, so that "which database?" finds a note that says only "MySQL". */
export function toolRolesOf(term: string): readonly string[] | undefined {
  return ROLES_BY_TOOL.get(term);
}
