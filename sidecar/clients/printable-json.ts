/**
 * JSON to print. On Windows it is escaped to ASCII, since PowerShell decodes what a program prints in the console's
 * code page, which would garble every other character.
 */
export function printableJson(json: string): string {
  if (process.platform !== 'win32') return json;
  return json.replace(/[\x80-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
