// The choices and refusals for hardware that lavapipe does not stand for, against lists such as a GPU gives.
import { afterEach, expect, test, vi } from 'vitest';
import { demandsOf } from '../src/device/demands.ts';
import { loaderPaths } from '../src/device/vulkan/loader.ts';
import { checkVectors } from '../src/device/vulkan/ml.ts';
import { checkMatrices } from '../src/job/profiles/matrices.ts';
import { chooseSubgroupSize } from '../src/job/profiles/subgroups.ts';
import { decodeModule } from '../src/spirv/binary.ts';
import { moduleOf } from './support/kernels.js';
import { assembled, listing, withBuffer } from './support/modules.js';
import { ARITHMETIC, shader } from './support/shaders.js';

afterEach(() => vi.unstubAllEnvs());

const SHAPE = { m: 16, n: 8, k: 32, a: 'i8', b: 'i8', c: 'i32', result: 'i32', saturating: false, scope: 'subgroup' };

function holding(use, rows, columns, format, flexible = []) {
  const cooperativeMatrices = [{ use, rows, columns, format, scope: 'subgroup' }];
  return () => checkMatrices('GPU', { cooperativeMatrices, matrixProducts: [] }, [SHAPE], flexible);
}

test('a matrix must have the sides and the type of its use', () => {
  expect(holding('A', 16, 32, 'i8')).not.toThrow();
  expect(holding('B', 32, 8, 'u8')).not.toThrow();
  expect(holding('B', 16, 32, 'i8')).toThrow("'GPU' has no B matrix of 16 x 32 i8 in subgroup scope");
  expect(holding('accumulator', 16, 8, 'f32')).toThrow('no accumulator matrix of 16 x 8 f32');
});

test('a flexible shape takes any multiple but 0', () => {
  const flexible = [{ ...SHAPE, invocations: 0 }];
  expect(holding('A', 48, 64, 'i8', flexible)).not.toThrow();
  expect(holding('A', 40, 64, 'i8', flexible)).toThrow('40 x 64');
  expect(holding('A', 0, 64, 'i8', flexible)).toThrow('0 x 64');
});

test('matrices get a subgroup size that divides the workgroup', () => {
  const device = { name: 'GPU', subgroupSize: 64, subgroupSizes: [32, 64] };
  const sizeFor = (width, subgroupSize, scope = 'subgroup') =>
    chooseSubgroupSize(device, {
      entry: { workgroupSize: [width, 1, 1] },
      reflection: { cooperativeMatrices: [{ scope }] },
      subgroupSize,
    });
  expect([sizeFor(128), sizeFor(96), sizeFor(128, 32)]).toEqual([64, 32, 32]);
  expect(() => sizeFor(96, 64)).toThrow("along x is 96 and a subgroup of 'GPU' has 64 invocations");
  expect(() => sizeFor(48)).toThrow('has 32 or 64 invocations');
  expect(() => sizeFor(96, undefined, 'workgroup')).toThrow('a power of two, but it is 96');
});

function vectorProducts(matrix, layout, transpose) {
  const body = `coopvecNV<float16_t, 8> x, y; coopVecLoadNV(x, o, 0);
    coopVecMatMulAddNV(y, x, gl_ComponentTypeFloat16NV, o, 0, gl_ComponentType${matrix}NV, o, 0, gl_ComponentTypeFloat32NV,
      8, 8, gl_CooperativeVectorMatrixLayout${layout}NV, ${transpose}, 16);
    coopVecStoreNV(y, o, 0);`;
  const spirv = moduleOf(shader(body, { extensions: `NV_cooperative_vector ${ARITHMETIC}` }));
  return demandsOf(decodeModule(spirv), 'main', {}).vectorProducts;
}

test('a product of a vector and a matrix must be one that the device lists', () => {
  const offered = {
    input: 'f16',
    inputInterpretation: 0,
    matrixInterpretation: 0,
    biasInterpretation: 1,
    result: 'f16',
  };
  const checking = (formats, products) => () =>
    checkVectors('GPU', formats, products, [{ ...offered, transpose: false }]);
  expect(checking(['f16'], vectorProducts('Float16', 'RowMajor', false))).not.toThrow();
  expect(checking(['f64'], [])).toThrow("'GPU' has no cooperative vectors of f64");
  expect(checking([], vectorProducts('Float16', 'TrainingOptimal', true))).toThrow(
    'a vector of f16, read as f16, by a transposed matrix of f16, with a bias of f32, to give f16',
  );
  expect(checking([], vectorProducts('FloatE4M3', 'InferencingOptimal', false))).toThrow('matrix of e4m3');
  expect(() => vectorProducts('FloatE4M3', 'RowMajor', false)).toThrow('only in an optimal layout');
});

test('a length of 64 bits is refused without the mode for it', () => {
  const parts = withBuffer({
    needs: 'Int64',
    globals: '%u64 = OpTypeInt 64 0',
    body: '%n = OpArrayLength %u64 %buffer 0',
  });
  const demands = (modes) => () => demandsOf(decodeModule(assembled(listing({ ...parts, modes }))), 'main', {});
  expect(demands([])).toThrow('OpArrayLength has a length or an offset of 64 bits');
  expect(demands(['Shader64BitIndexingEXT'])).not.toThrow();
});

test("on macOS the loader is also sought in the SDK's and the package managers' folders", () => {
  vi.stubEnv('SPVKIT_VULKAN_LOADER', '');
  vi.stubEnv('VULKAN_SDK', '/sdk/macOS');
  const folders = loaderPaths('darwin').map((path) => path.replace('libvulkan.1.dylib', ''));
  expect(folders).toEqual(['', '/sdk/macOS/lib/', '/usr/local/lib/', '/opt/homebrew/lib/', '/opt/local/lib/']);
  vi.stubEnv('SPVKIT_VULKAN_LOADER', 'mine.dylib');
  expect(loaderPaths('darwin')).toEqual(['mine.dylib']);
});
