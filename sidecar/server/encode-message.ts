import { eachInSlices } from '../system/time-slices';

const ITEMS_PER_PIECE = 200;

const isLongList = (value: unknown): value is unknown[] => Array.isArray(value) && value.length > ITEMS_PER_PIECE;
const holdsLongList = (value: unknown): value is object =>
  typeof value === 'object' &&
  value !== null &&
  !Array.isArray(value) &&
  Object.values(value).some((inner) => isLongList(inner) || holdsLongList(inner));

/** The bytes of `JSON.stringify(message)`. A long list, such as an export, is encoded in slices. */
export async function encodeMessage(message: unknown): Promise<Uint8Array> {
  if (!holdsLongList(message)) return Buffer.from(JSON.stringify(message));
  const pieces: Buffer[] = [];
  await eachInSlices(jsonPieces(message), (text) => pieces.push(Buffer.from(text)));
  const whole = Buffer.allocUnsafe(pieces.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  await eachInSlices(pieces, (piece) => (at += piece.copy(whole, at)));
  return whole;
}

function* jsonPieces(value: unknown): Generator<string> {
  if (isLongList(value)) {
    for (let at = 0; at < value.length; at += ITEMS_PER_PIECE)
      yield (at === 0 ? '[' : ',') + JSON.stringify(value.slice(at, at + ITEMS_PER_PIECE)).slice(1, -1);
    yield ']';
  } else if (holdsLongList(value)) {
    const entries = Object.entries(value).filter(([, inner]) => inner !== undefined);
    for (const [at, [key, inner]] of entries.entries()) {
      yield `${at === 0 ? '{' : ','}${JSON.stringify(key)}:`;
      yield* jsonPieces(inner);
    }
    yield '}';
  } else yield JSON.stringify(value);
}
