import { anyOf, has } from '../reading/phrases';

const FROM_NOW_ON = has(`a partir de ahora, de ahora en adelante, de agora em diante, a partir de agora, désormais,
  à partir de maintenant, dorénavant, ab jetzt, ab sofort, d'ora in poi, vanaf nu, od teraz, отныне, впредь, відтепер`);
/** In an order, "always" or "never" comes first or follows the verb. Later on, it more often describes a fault. */
const ORDER_WITH_ABSOLUTE = new RegExp(
  `^(?:ne |não |no )?(?:\\S+ )?${anyOf(`siempre, nunca, sempre, toujours, jamais, immer, niemals, altijd, nooit, zawsze,
    nigdy, всегда, никогда, завжди, ніколи`)} \\S+ \\S`,
  'i',
);
const WITHOUT_SPACES = /始终|永远不|一律|必须|禁止|从现在(?:开始|起)|以后都|必ず|今後は|絶対に|항상|절대|반드시|앞으로/;

/** Whether a sentence in another widely used language says "always", "never" or "from now on" as an order. */
export function isForeignRule(text: string): boolean {
  return FROM_NOW_ON.test(text) || ORDER_WITH_ABSOLUTE.test(text) || WITHOUT_SPACES.test(text);
}
