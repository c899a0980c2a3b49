// Shared blocks, structured heaps and 64-bit indices.
import { expect, test } from 'vitest';
import { wordsFrom } from '../support/kernels.js';
import { ARITHMETIC } from '../support/shaders.js';

test('shared blocks overlap', async () => {
  const words = await wordsFrom(
    'const uint i = gl_LocalInvocationIndex; words[i] = 0x04030201u * (i + 1); barrier(); o[i] = bytes[(3 - i) * 4 + 1];',
    4,
    {
      size: 4,
      extensions: `EXT_shared_memory_block ${ARITHMETIC}`,
      globals: 'shared A { uint words[4]; }; shared B { uint8_t bytes[16]; };',
    },
  );
  expect(words).toEqual([8, 6, 4, 2]);
});

test('an index beyond 32 bits does not wrap into the buffer', async () => {
  const words = await wordsFrom('const int64_t n = o.length64(); o[n - 1] = uint(n); o[(1l << 32) + n - 3] = 9;', 3, {
    extensions: `EXT_shader_64bit_indexing ${ARITHMETIC}`,
    globals: '#pragma shader_64bit_indexing',
  });
  expect(words).toEqual([0, 0, 3]);
});

const inHeap = (body, heaps, resourceHeap) =>
  wordsFrom(body, 3, {
    extensions: 'EXT_descriptor_heap EXT_structured_descriptor_heap',
    globals: `layout(buffer_type) buffer Word { uint x; }; struct Pair { Word left; Word right; };\n${heaps}`,
    resourceHeap,
  });

test('the offsets in a structured heap count four bytes to a slot', async () => {
  const slots = Array.from({ length: 8 }, (_, i) => Uint32Array.of(10 * i));
  const heaps = `resourceheap Start { Word first; Pair pairs[]; } start;
    layout(heap_offset = 24) resourceheap Later { uint padding; Word last; } later;`;
  const body = 'o[0] = start.first.x + 1; o[1] = start.pairs[o[0]].right.x; o[2] = later.last.x;';
  expect(await inHeap(body, heaps, slots)).toEqual([1, 40, 70]);
});

test('plain data in a heap is refused', async () => {
  await expect(inHeap('o[0] = heap.count;', 'resourceheap Heap { uint count; Word first; } heap;', [])).rejects.toThrow(
    'plain data from a descriptor heap',
  );
});

test("a heap array's own stride counts four bytes to a slot", async () => {
  const slots = [10, 11, 12, 13, 14].map((word) => Uint32Array.of(word));
  const withStride = (stride) =>
    inHeap(
      'o[0] = spaced[1].y; o[1] = spaced[2].y; o[2] = plain[2].z;',
      `layout(descriptor_heap, descriptor_stride = ${stride}) buffer Spaced { uint y; } spaced[];
       layout(descriptor_heap) buffer Plain { uint z; } plain[];`,
      slots,
    );
  expect(await withStride(8)).toEqual([12, 14, 12]);
  await expect(withStride(2)).rejects.toThrow('a heap array whose stride is 2');
});
