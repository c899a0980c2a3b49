// No access leaves its buffer or variable, whatever a kernel makes its address from.
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { SpvkitError } from '../../src/index.ts';
import { Arena } from '../support/arena.js';
import { onEachTarget } from '../support/backends.js';
import { moduleOf } from '../support/kernels.js';
import { compute, grid, list, zeros } from '../support/ml.js';
import { ARITHMETIC, MATRICES, shader } from '../support/shaders.js';

const [SIZE, LENGTH] = [32, 96];
const WORDS = list(LENGTH, (i) => 1000 + i);
/** Each is outside as an index, though some would be inside if their product with a size wrapped. */
const FAR = [LENGTH, 20_000, 2 ** 28, 2 ** 30, 2 ** 30 + 1, 2 ** 31 - 1, 2 ** 31, 2 ** 32 - 200];
const HOSTILE = [0, 1, 8, LENGTH - 8, LENGTH - 1, ...FAR, 0x2492_4925, 2 ** 32 - 8, 2 ** 32 - 1];
const PAIRS = HOSTILE.flatMap((a) => HOSTILE.map((b) => ({ a, b })));

const EXTENSIONS = [
  `${ARITHMETIC} ${MATRICES} NV_cooperative_matrix2 NV_cooperative_vector ARM_tensors`,
  'EXT_buffer_reference EXT_buffer_reference2 EXT_nonuniform_qualifier EXT_descriptor_heap',
].join(' ');
const PRELUDE = `layout(local_size_x = ${SIZE}) in;
  #define ME gl_LocalInvocationIndex
  layout(push_constant) uniform Push { uint a; uint b; uint64_t address; };`;
const DATA = 'layout(binding = 1) buffer Data { uint data[]; };';

const arena = new Arena(4 * LENGTH);
afterAll(() => arena.engine.dispose());

const wordAt = (index) => WORDS[index] ?? 0;
const foreignIn = (words) => words.filter((word) => word !== 0 && !WORDS.includes(word));
/** The words, after the invocations have each added 1 to the one at their index. */
const increased = (indices) => WORDS.map((word, i) => word + indices.filter((index) => index === i).length);

onEachTarget((backend) => {
  /** Gives a function that dispatches the kernel, and gives what `o` and the buffer then hold. */
  async function kernelOf(body, { globals = DATA, give = (data) => ({ bindings: { data } }), place, spec } = {}) {
    const spirv = moduleOf(shader(body, { extensions: EXTENSIONS, globals: `${PRELUDE}\n${globals}` }));
    const kernel = await arena.engine.createKernel(spirv, { backend, spec });
    onTestFinished(() => kernel.dispose());
    let turn = 0;
    return async (push, count = SIZE) => {
      const o = new Uint32Array(count);
      const after = await arena.lend(place ?? (turn++ % 2 ? 'last' : 'between'), Uint32Array.from(WORDS), (buffer) => {
        const given = give(buffer);
        const options = { ...given, bindings: { o, ...given.bindings }, push: { ...given.push, ...push } };
        return kernel.dispatch({ groups: [1, 1, 1], ...options });
      });
      return { seen: [...o], after: [...new Uint32Array(after.buffer)] };
    };
  }

  /** For kernels that load 64 numbers into `o`, and store them again. An address that wraps may well be inside. */
  async function expectConfined(dispatch, pushes) {
    for (const push of pushes) {
      const { seen, after } = await dispatch(push, 64);
      expect(foreignIn([...seen, ...after]), JSON.stringify(push)).toEqual([]);
    }
  }

  test('an atomic', async () => {
    const dispatch = await kernelOf('o[ME] = atomicAdd(data[a + ME], 1);');
    for (const a of HOSTILE) {
      const indices = list(SIZE, (me) => (a + me) >>> 0);
      expect(await dispatch({ a })).toEqual({ seen: indices.map(wordAt), after: increased(indices) });
    }
  });

  test('an array in an array of structs', async () => {
    const globals = 'struct Row { uint head; uint tail[5]; }; layout(binding = 1) buffer Data { Row data[]; };';
    const dispatch = await kernelOf('o[ME] = data[a + ME].tail[b]++;', { globals });
    for (const { a, b } of PAIRS) {
      const indices = list(SIZE, (me) => 6 * ((a + me) >>> 0) + 1 + b);
      expect(await dispatch({ a, b })).toEqual({ seen: indices.map(wordAt), after: increased(indices) });
    }
  });

  describe('a buffer reference', () => {
    const options = {
      globals: 'layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };',
      give: ({ address }) => ({ push: { address } }),
      // A view's address leads to all of its buffer.
      place: 'between',
    };

    test.each([
      ['is indexed', 'Words(address).at[a + ME]', (a, me) => (a + me) >>> 0],
      ['is moved as a whole', 'Words(address + (a & ~3u)).at[ME]', (a, me) => (a >>> 2) + me],
      ['is moved by each invocation', 'Words(address + 4 * (a + ME)).at[0]', (a, me) => (a + me) % 2 ** 30],
    ])('that %s', async (_, element, indexOf) => {
      const dispatch = await kernelOf(`o[ME] = ${element}++;`, options);
      for (const a of HOSTILE) {
        const indices = list(SIZE, (me) => indexOf(a, me));
        expect(await dispatch({ a }), `${a}`).toEqual({ seen: indices.map(wordAt), after: increased(indices) });
      }
    });

    test.each(['Words(address).at[ME]', 'Words(address + 4 * ME).at[0]'])('that is made up, as %s', async (element) => {
      const dispatch = await kernelOf(`o[ME] = ${element}++;`, options);
      const inMemory = [0n, 4n, BigInt(arena.start)];
      const numbers = [1n, 99n, 2n ** 28n + 3n, 2n ** 31n, 2n ** 32n - 1n];
      for (const address of [...inMemory, ...numbers.map((number) => number << 32n)])
        expect(await dispatch({ address }), `${address}`).toEqual({ seen: zeros(SIZE), after: WORDS });
    });
  });

  describe.each([
    ['an array', 'binding = 1', (data) => ({ bindings: { buffers: [data] } })],
    ['a heap', 'descriptor_heap', (data) => ({ resourceHeap: [data, null] })],
  ])('a descriptor in %s', (_, layout, give) => {
    test.each([
      ['a', (a) => a],
      ['nonuniformEXT(a + ME)', (a, me) => (a + me) >>> 0],
    ])('at %s', async (index, model) => {
      const globals = `layout(${layout}) buffer Data { uint data[]; } buffers[];`;
      const dispatch = await kernelOf(`o[ME] = buffers[${index}].data[ME]++;`, { globals, give });
      for (const a of HOSTILE) {
        const indices = list(SIZE, (me) => (model(a, me) === 0 ? me : -1));
        expect(await dispatch({ a }), `${a}`).toEqual({ seen: indices.map(wordAt), after: increased(indices) });
      }
    });
  });

  test("a tensor's coordinates", async () => {
    const dispatch = await kernelOf(
      'uint x; tensorReadARM(t, uint[](a, b + ME), x); o[ME] = x; tensorWriteARM(t, uint[](a, b + ME), x + 1);',
      {
        globals: 'layout(binding = 1) uniform tensorARM<uint, 2> t;',
        give: (data) => ({ bindings: { t: { data, shape: [12, 8] } } }),
      },
    );
    for (const { a, b } of PAIRS) {
      const indices = list(SIZE, (me) => (b + me) >>> 0).map((column) => (column < 8 ? 8 * a + column : -1));
      expect(await dispatch({ a, b })).toEqual({ seen: indices.map(wordAt), after: increased(indices) });
    }
  });

  describe.each(['Subgroup', 'Workgroup'])('a cooperative matrix of a %s', (scope) => {
    const matrix = `coopmat<uint, gl_Scope${scope}, 8, 8, gl_MatrixUseAccumulator> m;`;

    test.each(['RowMajor', 'ColumnMajor'])('at any offset and stride, %s', async (order) => {
      const layout = `gl_CooperativeMatrixLayout${order}`;
      const dispatch = await kernelOf(`${matrix} coopMatLoad(m, data, a, b, ${layout});
        coopMatStore(m, o, 0, 8, ${layout}); coopMatStore(m, data, a, b, ${layout});`);
      for (const a of [0, 50, LENGTH - 1, ...FAR])
        expect((await dispatch({ a, b: 9 }, 64)).seen).toEqual(grid(8, 8, (line, i) => wordAt(a + 9 * line + i)));
      await expectConfined(dispatch, PAIRS);
    });

    test.each([
      ['offset', 'Undefined', { start: 'a + b' }],
      ['sizes', 'Undefined', { sizes: 'a, b' }],
      ['sizes', 'MirrorRepeat', { sizes: 'a, b', slice: '-3, 8, 90, 8' }],
      ['strides', 'Undefined', { strides: 'a, b' }],
      ['strides', 'Constant', { strides: 'a, b' }],
      ['offsets', 'Undefined', { slice: 'a, 8, b, 8' }],
      ['offsets', 'ClampToEdge', { slice: 'a, 8, b, 8' }],
      ['spans', 'Repeat', { slice: '0, a, 0, b' }],
      ['view strides', 'Undefined', { viewStrides: 'a, b' }],
    ])('through a tensor layout with any %s, and the clamp mode %s', async (_, mode, given) => {
      const { start = '0', sizes = '12, 8', strides = '8, 1', slice = '0, 8, 0, 8', viewStrides } = given;
      const kind = `2, gl_CooperativeMatrixClampMode${mode}NV`;
      const operands = `m, data, ${start}, t${viewStrides ? `, setTensorViewStrideNV(v, ${viewStrides})` : ''}`;
      const dispatch = await kernelOf(`${matrix}
        tensorLayoutNV<${kind}> t = setTensorLayoutDimensionNV(createTensorLayoutNV(${kind}), ${sizes});
        t = sliceTensorLayoutNV(setTensorLayoutStrideNV(t, ${strides}), ${slice});
        tensorViewNV<2, true> v = setTensorViewDimensionsNV(createTensorViewNV(2, true), 8, 8);
        coopMatLoadTensorNV(${operands});
        coopMatStore(m, o, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
        coopMatStoreTensorNV(${operands});`);
      expect((await dispatch({ a: 8, b: 1 }, 64)).seen.some((word) => WORDS.includes(word))).toBe(true);
      await expectConfined(dispatch, PAIRS);
    });
  });

  describe('a cooperative vector', () => {
    test('at any offset', async () => {
      const dispatch = await kernelOf(`coopvecNV<uint, 2> x; coopVecLoadNV(x, data, (a & ~15u) + 16 * ME);
        coopVecStoreNV(x, o, 16 * ME); coopVecStoreNV(x + coopvecNV<uint, 2>(1), data, (a & ~15u) + 16 * ME);`);
      for (const a of HOSTILE) {
        const indices = grid(SIZE, 4, (me, i) => (i < 2 ? (((a & ~15) + 16 * me) >>> 2) + i : -1));
        expect(await dispatch({ a }, 4 * SIZE)).toEqual({ seen: indices.map(wordAt), after: increased(indices) });
      }
    });

    // A product with a unit vector picks one column of the matrix.
    test.each(['a', 'a + 16 * ME'])('times a matrix at %s, with any stride', async (offset) => {
      const dispatch = await kernelOf(`coopvecNV<int, 4> x = coopvecNV<int, 4>(0, 0, 1, 0); coopvecNV<int, 2> y;
        coopVecMatMulNV(y, x, gl_ComponentTypeSignedInt32NV, data, ${offset} & ~3u, gl_ComponentTypeSignedInt32NV, 2, 4,
          gl_CooperativeVectorMatrixLayoutRowMajorNV, false, b & ~3u);
        o[2 * ME] = y[0]; o[2 * ME + 1] = y[1];`);
      expect((await dispatch({ a: 0, b: 16 })).seen.slice(0, 2)).toEqual([WORDS[2], WORDS[6]]);
      await expectConfined(dispatch, PAIRS);
    });

    test('that is added to memory at any offset and stride', async () => {
      const dispatch = await kernelOf(
        `coopvecNV<float16_t, 4> x = coopvecNV<float16_t, 4>(1000);
        coopVecReduceSumAccumulateNV(x, data, a & ~3u);
        coopVecOuterProductAccumulateNV(x, x, data, a & ~3u, b & ~3u, gl_CooperativeVectorMatrixLayoutRowMajorNV,
          gl_ComponentTypeFloat32NV);`,
      );
      expect((await dispatch({ a: 0, b: 16 })).after).not.toEqual(WORDS);
      expect((await dispatch({ a: 2 ** 31, b: 16 })).after).toEqual(WORDS);
      for (const push of PAIRS) await dispatch(push);
    });
  });

  describe.each([
    ['a local', '', 'uint before[40], middle[40], after[40];'],
    ['a shared', 'shared uint before[40], middle[40], after[40];', ''],
  ])('%s array', (_, globals, locals) => {
    test.each([
      ['a', (a) => a],
      ['a + ME', (a, me) => a + me],
      ['a * ME', (a, me) => Math.imul(a, me)],
    ])('at %s', async (index, model) => {
      const dispatch = await kernelOf(
        `${locals}
        for (uint i = 0; i < b; i++) { before[i] = 1; middle[i] = 2; after[i] = 3; }
        barrier(); o[ME] = middle[${index}]; barrier();
        middle[${index}] = 9; barrier();
        for (uint i = 0; i < b; i++) o[${SIZE} + ME] += before[i] + after[i];`,
        { globals, give: () => ({}) },
      );
      for (const a of [39, 40, ...HOSTILE]) {
        const wanted = [...list(SIZE, (me) => (model(a, me) >>> 0 < 40 ? 2 : 0)), ...list(SIZE, () => 160)];
        expect((await dispatch({ a, b: 40 }, 2 * SIZE)).seen, `${a}`).toEqual(wanted);
      }
    });
  });

  describe('a specialisation constant', () => {
    const globals = `${DATA} layout(constant_id = 0) const uint N = 1;`;

    test.each(HOSTILE)('that is the index or the stride %i', async (N) => {
      const body = `o[ME] = data[N] + data[N * ME] + data[N + ME]; barrier(); atomicAdd(data[N * ME], 1);`;
      const dispatch = await kernelOf(body, { globals, spec: { N } });
      const indices = list(SIZE, (me) => Math.imul(N, me) >>> 0);
      const seen = indices.map((index, me) => wordAt(N) + wordAt(index) + wordAt((N + me) >>> 0));
      expect(await dispatch({})).toEqual({ seen, after: increased(indices) });
    });

    describe.each([
      ['local', '', 'uint sized[N];'],
      ['shared', 'shared uint sized[N];', ''],
    ])("that is a %s array's length", (_, shared, local) => {
      const make = (N) =>
        kernelOf(`${local} sized[a + ME] = 5; barrier(); o[ME] = sized[b + ME];`, {
          globals: `${globals} ${shared}`,
          spec: { N },
        });

      test.each([0, 3])('bounds its indices if it is %i', async (N) => {
        const dispatch = await make(N);
        expect((await dispatch({ a: 0, b: 0 })).seen).toEqual(list(SIZE, (me) => (me < N ? 5 : 0)));
      });

      test.each([2 ** 30, 2 ** 30 + 1, 2 ** 31, 2 ** 32 - 1])('is refused if it is %i', async (N) => {
        await expect(make(N)).rejects.toThrow(SpvkitError);
      });
    });
  });
});

onEachTarget((backend) => {
  test('a lane whose weights lie outside their buffer reads zeros, beside lanes whose weights lie inside', async () => {
    const { c } = await compute(
      `coopvecNV<int, 3> y;
      coopVecMatMulNV(y, coopvecNV<int8_t, 4>(1), gl_ComponentTypeSignedInt8NV, w, ME % 2 * 0xc0000000u,
        gl_ComponentTypeSignedInt8NV, 3, 4, gl_CooperativeVectorMatrixLayoutRowMajorNV, false, 16);
      c[ME] = y[2];`,
      { w: ['int8_t', list(64, () => 2)], c: ['int', zeros(8)] },
      { size: 8, backend },
    );
    expect(c).toEqual([8, 0, 8, 0, 8, 0, 8, 0]);
  });

  test.each([4, 5])('%i invocations load a matrix of one row, whatever its stride', async (size) => {
    const { c } = await compute(
      `coopmat<int, gl_ScopeSubgroup, 1, 4, C> m;
      coopMatLoad(m, c, 1, uint(c[0]), BY_ROWS);
      coopMatStore(m, c, 5, 4, BY_ROWS);`,
      { c: ['int', [0x1000_0000, 1, 2, 3, 4, ...zeros(4)]] },
      { size, backend },
    );
    expect(c.slice(5)).toEqual([1, 2, 3, 4]);
  });
});
