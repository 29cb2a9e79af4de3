/** Our own markers, and those that agents wrap injected text in. */
const MARKER = /<(?=\s*\/?\s*(?:waymark-memory|waymark-instructions|system-reminder|hook_context))/gi;

/** Keeps stored text from opening or closing an injected block. */
export const withoutMarkers = (text: string) => text.replace(MARKER, '&lt;');
