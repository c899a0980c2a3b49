import { expect, test } from 'vitest';
import { vectorCommands } from '../../src/hosts/vulkan/commands/vectors.ts';
import { COMPONENT_TYPES } from '../../src/hosts/vulkan/description/shapes.ts';

const [ROW_MAJOR, COLUMN_MAJOR] = [0, 1];

test.each([
  [{ srcStride: 0, numRows: 2 ** 20, dstStride: 2 ** 21 }, "'srcStride' is 0, but a row or column takes 6 bytes"],
  [{ dstStride: 2 }, "'dstStride' is 2, but a row or column takes 4 bytes"],
  [{ dstStride: 2 ** 32 }, 'a matrix takes 8589934596 bytes'],
])('the conversion of a matrix with %j is refused', (changes, message) => {
  const pInfo = {
    numRows: 2,
    numColumns: 3,
    srcComponentType: COMPONENT_TYPES.f16,
    dstComponentType: COMPONENT_TYPES.f16,
    srcLayout: ROW_MAJOR,
    dstLayout: COLUMN_MAJOR,
    srcStride: 6,
    dstStride: 4,
    srcData: { hostAddress: new Uint8Array(12) },
    dstData: { hostAddress: { setBytes() {} } },
    pDstSize: { given: 2 ** 40, set() {} },
    ...changes,
  };
  expect(() => vectorCommands.vkConvertCooperativeVectorMatrixNV({ pInfo })).toThrow(message);
});
