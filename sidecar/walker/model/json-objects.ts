/**
 * Extracts the top-level JSON objects from text that may wrap them in fences or prose, and escapes raw line breaks in
 * their strings. Returns undefined if any object is unclosed, since the complete ones may then not be the answer.
 */
export function jsonObjects(text: string): string[] | undefined {
  const objects: string[] = [];
  const opening = /\{\s*"/g;
  for (let found = opening.exec(text); found; found = opening.exec(text)) {
    const object = readObject(text, found.index);
    if (!object) return undefined;
    objects.push(object.json);
    opening.lastIndex = object.end;
  }
  return objects;
}

function readObject(text: string, start: number): { json: string; end: number } | undefined {
  let json = '';
  let depth = 0;
  let inString = false;
  for (let at = start; at < text.length; at++) {
    const char = text.charAt(at);
    if (inString && char === '\\') json += char + text.charAt(++at);
    else json += inString && char < ' ' ? JSON.stringify(char).slice(1, -1) : char;

    if (char === '"') inString = !inString;
    else if (!inString && char === '{') depth++;
    else if (!inString && char === '}' && --depth === 0) return { json, end: at + 1 };
  }
  return undefined;
}
