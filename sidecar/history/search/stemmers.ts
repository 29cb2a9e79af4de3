import { stemmer as arabic } from '@orama/stemmers/arabic';
import { stemmer as danish } from '@orama/stemmers/danish';
import { stemmer as dutch } from '@orama/stemmers/dutch';
import { stemmer as english } from '@orama/stemmers/english';
import { stemmer as finnish } from '@orama/stemmers/finnish';
import { stemmer as french } from '@orama/stemmers/french';
import { stemmer as german } from '@orama/stemmers/german';
import { stemmer as greek } from '@orama/stemmers/greek';
import { stemmer as hungarian } from '@orama/stemmers/hungarian';
import { stemmer as indian } from '@orama/stemmers/indian';
import { stemmer as italian } from '@orama/stemmers/italian';
import { stemmer as norwegian } from '@orama/stemmers/norwegian';
import { stemmer as portuguese } from '@orama/stemmers/portuguese';
import { stemmer as romanian } from '@orama/stemmers/romanian';
import { stemmer as russian } from '@orama/stemmers/russian';
import { stemmer as spanish } from '@orama/stemmers/spanish';
import { stemmer as swedish } from '@orama/stemmers/swedish';
import { stemmer as turkish } from '@orama/stemmers/turkish';
import { stemmer as ukrainian } from '@orama/stemmers/ukrainian';

export type Stemmer = (word: string) => string;

/** Hindi's stemmer goes by the name `indian`. */
const BY_SCRIPT: [RegExp, Stemmer[]][] = [
  [
    /^\p{sc=Latin}+$/u,
    [
      english,
      german,
      french,
      spanish,
      portuguese,
      italian,
      dutch,
      swedish,
      danish,
      norwegian,
      finnish,
      hungarian,
      romanian,
      turkish,
    ],
  ],
  [/^\p{sc=Cyrillic}+$/u, [russian, ukrainian]],
  [/^\p{sc=Greek}+$/u, [greek]],
  [/^\p{scx=Arabic}+$/u, [arabic]],
  [/^\p{scx=Devanagari}+$/u, [indian]],
];

export { english };

/** The stemmers of the languages that a lower-case word may be in. A few words do not tell which one it is. */
export function stemmersFor(word: string): Stemmer[] {
  return BY_SCRIPT.find(([script]) => script.test(word))?.[1] ?? [];
}
