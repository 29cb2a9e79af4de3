/** For the lists of record types that each agent is known to write. */
import { type JsonObject, nonEmptyString } from '../transcripts/json';

export const words = (list: string) => new Set(list.trim().split(/\s+/));
export const typeOf = (record: JsonObject) => nonEmptyString(record.type) ?? '';
