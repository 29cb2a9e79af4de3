/** Reads "0.5" or "$0.5". Undefined for anything else: a comma could be a decimal point or a separator. */
export function parseAmount(text: string): number | undefined {
  const amount = Number(/^\$?((?:\d+\.?\d*|\.\d+)(?:e-?\d+)?)$/i.exec(text.trim())?.[1]);
  return Number.isFinite(amount) ? amount : undefined;
}

/** Why typed text is not an amount, or undefined if it is one. Empty text passes if it is `optional`. */
export function amountProblem(text: string, { whole = false, optional = false } = {}): string | undefined {
  const amount = parseAmount(text);
  if (amount === undefined ? optional && text.trim() === '' : !whole || Number.isSafeInteger(amount)) return undefined;
  return `Give ${whole ? 'a whole number such as 20' : 'a number such as 12 or 0.5'}${optional ? ', or nothing' : ''}.`;
}
