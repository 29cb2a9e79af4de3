/** The types of record that Gemini CLI is known to write, whether or not its reader has a use for them. */
import { type JsonObject, isJsonObject, objectsIn } from '../../transcripts/json';
import { typeOf, words } from '../record-types';

const GEMINI_MESSAGES = words('user gemini info error warning');
const GEMINI_RECORDS = ['sessionId', '$set', '$patch', '$rewindTo'];

/** A record that holds a list of messages is unknown if most of them are. */
export function unknownInGemini(record: JsonObject): string | undefined {
  if (!GEMINI_RECORDS.some((field) => field in record)) {
    const type = typeOf(record) || (Object.keys(record).find((field) => field.startsWith('$')) ?? '');
    return GEMINI_MESSAGES.has(type.toLowerCase()) ? undefined : type;
  }
  const types = objectsIn((isJsonObject(record.$set) ? record.$set : record).messages).map(typeOf);
  const unknown = types.filter((type) => !GEMINI_MESSAGES.has(type.toLowerCase()));
  return unknown.length * 2 > types.length ? unknown[0] : undefined;
}
