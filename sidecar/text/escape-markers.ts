/** Our own markers, and those that agents wrap injected text in. */
const MARKER = /<(?=\s*\/?\s*(?:waymark-memory|waymark-instructions|system-reminder|hook_context))/gi;

/** Escapes marker tags, so that stored text cannot open or close an injected block. */
export const escapeMarkers = (text: string) => text.replace(MARKER, '&lt;');
