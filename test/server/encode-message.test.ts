import { expect, test } from 'vitest';
import { encodeMessage } from '../../sidecar/server/encode-message';

test.each([0, 200, 201, 400, 1001])('a message with lists of %i items is encoded as plain JSON', async (length) => {
  const notes = Array.from({ length }, (_, at) => (at % 7 === 0 ? undefined : { name: `é"${at}🙂`, gone: undefined }));
  const message = { gone: undefined, id: 1, result: { 'a"b': notes, none: null, inner: { notes }, at: new Date(0) } };
  expect(Buffer.from(await encodeMessage(message)).toString()).toBe(JSON.stringify(message));
});
