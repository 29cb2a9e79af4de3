import { searchTerms } from './search-terms';

/** Words that occur in talk on any subject, and the commonest function words of some other languages. */
const VAGUE = searchTerms(`
  able actually add ago agree ahead almost alone along already alright always amazing another answer anymore anyone
  anything anyway apply approach around ask available avoid away awesome back bad based basically become begin best
  better big bit bring call care case certain change cheers choose claude clear close come common complete consider
  continue cool correct couple course create current day decide definitely describe detail different done early easier
  easy either else end enough ensure especially etc even ever every everything exactly example excellent exist expect
  explain fact far feel figure find fine finish first fix follow forget full further general get give go good great
  guess half happen hard hello help hey hi hmm hold hope however idea implement important improve include inside instead
  interesting issue keep kind know large last late later latest least leave less let's like likely little long look lot
  love make many matter may maybe mean mind mine much need never new next nice nope note nothing oh old one open others
  otherwise part people per perfect perhaps pick place plan point possible prefer pretty previous probably problem
  proceed proper properly provide put question quick quickly quite rather ready real really reason recent remember
  remind remove rest right say second see seem set several show similar simple simpler simply since small someone
  something sometimes soon sorry sound specific stay step still stop stuff suggest suppose sure take talk tell
  thing think though three today together tomorrow try turn twice two understand unless update use usual via wait want
  way week well whatever whether whole within without wonder work worry wow write wrong yep yesterday yet
  0 1 2 3 4 5 6 7 8 9 10 e.g i.e e g t s x
  der die das den dem ein eine einen und oder ist sind nicht mit von zu im auf für wir ich sie es wie wann welche bitte ja
  le la les un une des du de et ou est sont pas avec pour dans sur nous je que qui quel quelle oui merci
  el los las una y o en con para por del al se qué cómo cuál sí gracias os um uma não com il di che non è
  и в на не что как это с по для мы я а но у к из да нет про`);

/** Words that name a subject, but one that most software has. */
const COMMON = searchTerms(`
  access action api app argument array async attribute await base behavior block body branch break browser bug build
  button check class clean client code codebase column com command comment component config contain content context
  convert copy count custom data date default define delete dependency dev directory display document edit element
  empty enable entry environment error event exception export fail false feature field file filter final flag form
  format function generate git global group handle handler header helper hour html http https id image import index
  info input install instance interface item js json key language level library limit line link list load local
  logic main manage match max md message method min minute miss mode model module month move multiple name node null
  number object option order output package page parameter parse pass path pattern post print private process
  project property public pull push py python read record refactor reference regression rename replace repo report
  request require resource response result return review root row rule run save script section select send server
  service setup share single size source src standard start state static status store string structure style suite
  support system table target task team template test text time title tool top true ts type unit url user utility
  valid value variable version view warning word www year`);

export const isVague = (term: string) => VAGUE.has(term);

/** How specific a term is to a text's subject, from 0 to 1. It is a prior, independent of the notes in the store. */
export function termSpecificity(term: string): number {
  return VAGUE.has(term) ? 0.1 : COMMON.has(term) ? 0.4 : 1;
}

/** A text's search terms, without those that are common to most software or most talk. */
export function specificTerms(text: string): Set<string> {
  return new Set([...searchTerms(text)].filter((term) => termSpecificity(term) === 1));
}
