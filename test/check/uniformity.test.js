import { expect, test } from 'vitest';
import { onEachTarget } from '../support/backends.js';
import { findingsOf, messagesOf } from '../support/checking.js';

const setup = {
  extensions:
    'KHR_shader_subgroup_ballot KHR_shader_subgroup_quad KHR_shader_subgroup_rotate NV_cooperative_matrix2 ' +
    'EXT_nonuniform_qualifier AMD_shader_ballot',
  globals: `#define Tile coopmat<uint, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>
#define Large coopmat<uint, gl_ScopeWorkgroup, 8, 8, gl_MatrixUseAccumulator>
#define LAYOUT(rows) setTensorLayoutDimensionNV(createTensorLayoutNV(2), rows, 8)
#define OWN (gl_SubgroupID * 64)
layout(binding = 1) readonly buffer In { uint x[]; };
layout(binding = 2) readonly buffer Many { uint y; } many[2];
layout(push_constant) uniform Push { uint table[2]; uvec2 pair; };`,
  bindings: { 0.1: new Uint32Array(256), 0.2: [new Uint32Array(1), new Uint32Array(1)] },
  push: new Uint32Array(4),
};
const KEEP = 'coopMatStore(m, o, OWN, 8, 0);';

/** `N` is 0 or 1. It differs within the team in the faulty kernel, and only between teams in the sound one. */
const RULES = [
  ["a broadcast's index", 'subgroup', 'o[ME] = subgroupBroadcast(ME, N);'],
  ["a quad broadcast's index", 'quad', 'o[ME] = subgroupQuadBroadcast(ME, N);'],
  ["a rotation's delta", 'subgroup', 'o[ME] = subgroupRotate(ME, N);'],
  ["each word of an inverse ballot's mask", 'subgroup', 'o[ME] = uint(subgroupInverseBallot(uvec4(N)));'],
  ['the index to write it at', 'subgroup', 'o[ME] = writeInvocationAMD(ME, 7u, N);'],
  ["the byte offset of a matrix in 'x'", 'subgroup', `Tile m; coopMatLoad(m, x, N * 8, 8, 0); ${KEEP}`],
  ["a matrix's stride", 'subgroup', `Tile m; coopMatLoad(m, x, 0, 8 + N * 8, 0); ${KEEP}`],
  ["a matrix's stride", 'workgroup', 'Large m; coopMatLoad(m, x, 0, 8 + N * 8, 0); coopMatStore(m, o, 0, 8, 0);'],
  ['the number that fills a matrix', 'subgroup', `Tile m = Tile(N); ${KEEP}`],
  ['the number that scales a matrix', 'subgroup', `Tile m = Tile(x[0]) * (N); ${KEEP}`],
  [
    'each number of a tensor layout',
    'subgroup',
    `Tile m = Tile(0); coopMatLoadTensorNV(m, x, 0, LAYOUT(8 + N)); ${KEEP}`,
  ],
  [
    'each number of a tensor view',
    'subgroup',
    `Tile m = Tile(0); coopMatLoadTensorNV(m, x, 0, LAYOUT(8), setTensorViewClipNV(createTensorViewNV(2), N, 4, 0, 8)); ${KEEP}`,
  ],
  ["the index of 'many'", 'subgroup', 'o[ME] = many[N].y;'],
  ['the index of an array of push constants', 'workgroup', 'o[ME] = table[N];'],
];
const SIZES = { quad: 4, subgroup: 32, workgroup: 64 };

onEachTarget((backend) => {
  test.each(RULES)('%s must be the same in a %s', async (what, team, body) => {
    const withRuns = (length) => findingsOf(`#define N (ME / ${length} % 2)\n${body}`, { ...setup, backend });
    expect(await withRuns(SIZES[team])).toEqual([]);
    expect(await withRuns(SIZES[team] / 2)).toMatchObject([
      { kind: 'uniformity', message: expect.stringContaining(`${what} must be the same throughout a ${team}, but`) },
    ]);
  });
});

test('a finding has both values', async () => {
  expect(await messagesOf('o[ME] = subgroupBroadcast(ME, ME == 33 ? 5 : 2);', setup)).toEqual([
    "a broadcast's index must be the same throughout a subgroup, " +
      'but is 5 in invocation 33 of workgroup 0 and 2 in invocation 63 of workgroup 0',
  ]);
});

test.each([
  'if (ME % 3 == 1) o[ME] = subgroupBroadcast(ME, ME % 3 + gl_SubgroupID);',
  'for (uint i = 0; i < ME % 5; i++) o[ME] += subgroupBroadcast(ME, 4 + x[i]) + many[i % 2].y;',
  'o[ME] = many[nonuniformEXT(ME % 2)].y + pair[ME % 2];',
])('only those who take part count, and only where a rule says so: %s', async (body) => {
  expect((await findingsOf(body, setup)).filter(({ kind }) => kind === 'uniformity')).toEqual([]);
});

test("a tensor's start is aligned, but its elements need not be", async () => {
  const load = (offset, layout) =>
    messagesOf(`Tile m = Tile(0); coopMatLoadTensorNV(m, x, ${offset}, ${layout}); ${KEEP}`, setup);
  expect(await load(4, 'setTensorLayoutStrideNV(LAYOUT(8), 9, 1)')).toEqual([]);
  expect(await load(2, 'LAYOUT(8)')).toEqual([expect.stringContaining('is 8 bytes, which is no multiple of 16')]);
});
