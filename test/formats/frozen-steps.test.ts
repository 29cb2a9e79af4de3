import { expect, test } from 'vitest';
import { MACHINE_FORMAT } from '../../sidecar/store/machine-format';
import { MEMORY_FORMAT } from '../../sidecar/store/memory-format';
import { SPACE_1 } from '../../sidecar/sync/remote/formats/space-1';
import { sha256 } from '../../sidecar/system/ids';

// Users' stores have already run these steps, so an edit would reach only new stores. Add a step; never edit a checksum.
test.each([
  ['machine store 1', MACHINE_FORMAT[0], 'c2a993100bfd3fae93aef851e01b78f67c40f90195e2f78c71dcb2e1e0e838b4'],
  ['memory store 1', MEMORY_FORMAT[0], 'ef0545594fec61b563fd35f4f9576322135ff67e3ad12eed6c62e70961182849'],
  ['sync server 1', SPACE_1('"waymark"'), 'ce66754c34b20c4ee7b95cc0afa8ec1b345a3612f66e08200e507263aaf9687f'],
])('the released format step "%s" is unchanged', (_name, step, checksum) => {
  expect(sha256(String(step))).toBe(checksum);
});
