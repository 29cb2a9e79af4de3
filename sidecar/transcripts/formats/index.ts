import type { TranscriptFormat } from '../format';
import type { JsonObject } from '../json';
import { claudeCode } from './claude-code';
import { codex } from './codex';
import { copilot } from './copilot';
import { gemini } from './gemini';
import { plain } from './plain';

/** Every format that is read. The first to recognise a record reads the file, so the loosest comes last. */
export const FORMATS: readonly TranscriptFormat[] = [claudeCode, codex, copilot, gemini, plain];

/** A file in which no format is recognised within this many lines is of no known format. */
export const MAX_UNRECOGNISED_LINES = 1000;

export function formatOf(record: JsonObject): TranscriptFormat | undefined {
  return FORMATS.find((format) => format.recognises(record));
}
