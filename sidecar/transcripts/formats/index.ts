import type { Format } from '../format';
import { claudeCode } from './claude-code';
import { plain } from './plain';

/** Every format that is read. The first to recognise a record reads the file, so the loosest comes last. */
export const FORMATS: readonly Format[] = [claudeCode, plain];
