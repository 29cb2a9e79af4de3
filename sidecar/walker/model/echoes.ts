import { terms } from '../../text/words';
import type { Draft, KnownNote, Turn } from '../distiller';
import { textOf } from './input';
import { EXAMPLE_NOTES } from './instructions';

/**
 * Drops what a model copied from its prompt: the worked example, or a known note as it stood. Filed, a copy would
 * take the date, sources and cues of turns that never spoke of it. One that the turns do bear out is kept.
 */
export function withoutEchoes(drafts: Draft[], known: KnownNote[], turns: Turn[]): Draft[] {
  const wording = (body: string) => terms(body).join(' ');
  const copied = new Set([...known, ...EXAMPLE_NOTES].map(({ body }) => wording(body)));
  const said = new Set(terms(textOf(turns)));
  return drafts.filter(({ name, body }) => {
    if (!copied.has(wording(body)) && !EXAMPLE_NOTES.some((example) => example.name === name)) return true;
    const own = terms(body);
    return own.filter((term) => said.has(term)).length >= own.length / 2;
  });
}
