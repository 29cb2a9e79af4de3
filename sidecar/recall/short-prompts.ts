import { cutMiddle } from '../text/shorten';
import { termsOfWord, words } from '../text/words';

const SHORT_PROMPT_CHARS = 200;
const SHORT_PROMPT_WORDS = 4;
const REPLY_SEARCHED_CHARS = 1200;

/** True for a prompt such as "yes, do that", whose subject is in the reply before it. */
export function isShortPrompt(prompt: string): boolean {
  if (prompt.trim() === '' || prompt.length > SHORT_PROMPT_CHARS) return false;
  return words(prompt).filter((word) => termsOfWord(word).length > 0).length <= SHORT_PROMPT_WORDS;
}

/** Keeps both ends of a reply: the start names its subject, and the end makes its proposal. */
export function replyAsQuery(reply: string): string {
  return cutMiddle(reply, REPLY_SEARCHED_CHARS);
}
