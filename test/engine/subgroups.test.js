import { describe, expect, test } from 'vitest';
import { run } from '../../src/index.ts';
import { ARITHMETIC, build, shader } from '../support/shaders.js';

const FEATURES = [
  'basic',
  'vote',
  'ballot',
  'arithmetic',
  'clustered',
  'shuffle',
  'shuffle_relative',
  'quad',
  'rotate',
];
const EXTENSIONS = [
  ARITHMETIC,
  'NV_shader_subgroup_partitioned',
  ...FEATURES.map((name) => `KHR_shader_subgroup_${name}`),
  ...['int8', 'int16', 'int64', 'float16'].map((name) => `EXT_shader_subgroup_extended_types_${name}`),
].join(' ');

const valueAt = (i) => ((i * 37 + (i >> 3)) % 23) - 11;

/**
 * A case is GLSL on the `int` called `v`, and a function of the subgroup's active invocations and of one of them. That
 * gives undefined where the result is.
 */
async function expectCases(cases, subgroupSize, size, isActive) {
  const values = Int32Array.from({ length: size }, (_, i) => valueAt(i));
  const active = Uint32Array.from(values, (_, i) => isActive(i));
  const body = `uint i = gl_LocalInvocationIndex, lane = gl_SubgroupInvocationID;
    int v = values[i];
    if (isActive[i] != 0u) {
      uvec4 alike = subgroupPartitionNV(v & 3);
      ${cases.map(([text], n) => `o[${n * size}u + i] = uint(int(${text}));`).join('\n')}
    }`;
  const globals = `layout(local_size_x = ${size}) in;
    layout(binding = 1) buffer Values { int values[]; };
    layout(binding = 2) buffer Active { uint isActive[]; };
    uint hash(uvec4 x) { return x.x + 3u * x.y + 5u * x.z + 7u * x.w; }`;
  const o = new Int32Array(cases.length * size);
  const { words } = build(shader(body, { globals, extensions: EXTENSIONS }));
  await run(words, { groups: [1, 1, 1], bindings: { o, 0.1: values, 0.2: active }, subgroupSize });
  const all = [...values].map((v, i) => ({ v, i, lane: i % subgroupSize })).filter(({ i }) => active[i]);
  cases.forEach(([text, compute], n) => {
    const wanted = all.map((own) =>
      compute(
        all.filter(({ i, lane }) => i - lane === own.i - own.lane),
        own,
      ),
    );
    const found = all.map(({ i }, at) => (wanted[at] === undefined ? undefined : o[n * size + i]));
    expect(found, text).toEqual(wanted.map((value) => (value === undefined ? value : value | 0)));
  });
}

const hash = (peers) => peers.reduce((sum, { lane }) => sum + 2 ** (lane & 31) * (2 * (lane >> 5) + 1), 0);
const isAlike = (peer, own) => (peer.v & 3) === (own.v & 3);

/** Each with the peers that count for an invocation. */
const FORMS = [
  ['subgroup#($)', () => true],
  ['subgroupInclusive#($)', (peer, own) => peer.lane <= own.lane],
  ['subgroupExclusive#($)', (peer, own) => peer.lane < own.lane],
  ['subgroupClustered#($, 1)', (peer, own) => peer === own],
  ['subgroupClustered#($, 4)', (peer, own) => peer.lane >> 2 === own.lane >> 2],
  ['subgroupPartitioned#NV($, alike)', isAlike],
  ['subgroupPartitionedExclusive#NV($, alike)', (peer, own) => isAlike(peer, own) && peer.lane < own.lane],
];

// biome-ignore format: a table
const REDUCTIONS = [
  ['Add', 'v', '$', (x, v) => x + v, 0],
  ['Mul', 'v | 1', '$', (x, v) => Math.imul(x, v | 1), 1],
  ['Min', 'v', '$', Math.min, 2 ** 31 - 1],
  ['Max', 'uint(v)', '$', (x, v) => Math.max(x, v >>> 0), 0],
  ['Xor', 'ivec2(1, v)', '$.y', (x, v) => x ^ v, 0],
  ['Add', 'int8_t(v * 11)', '$', (x, v) => ((x + v * 11) << 24) >> 24, 0],
  ['Max', 'int16_t(v)', '$', Math.max, -32_768],
  ['Min', 'uint8_t(v)', '$', (x, v) => Math.min(x, v & 255), 255],
  ['Add', 'int64_t(v) << 30', '$ >> 30', (x, v) => x + v, 0],
  ['Min', 'int64_t(v) << 32', '$ >> 32', Math.min, 2 ** 31 - 1],
  ['And', 'v != 3', '$', (x, v) => x && v !== 3, true],
  ['Xor', 'v > 0', '$', (x, v) => x !== v > 0, false],
  ['Add', 'float16_t(v)', '$', (x, v) => x + v, 0],
  ['Max', 'float(v)', 'max($, -99.0)', Math.max, -99],
  ['Add', 'double(v) / 4.0', '$ * 4.0', (x, v) => x + v, 0],
];

const reductionCases = (form, counts) =>
  REDUCTIONS.map(([name, operand, after, combine, identity]) => [
    after.replace('$', form.replace('#', name).replace('$', operand)),
    (peers, own) => peers.filter((peer) => counts(peer, own)).reduce((x, { v }) => combine(x, v), identity),
  ]);

const from = (source) => (peers, own) => peers.find(({ lane }) => lane === source(own))?.v;
const positive = (peers) => peers.filter(({ v }) => v > 0);

// biome-ignore format: a table
const exchangeCases = (size) => [
  ['subgroupElect()', (peers, own) => peers[0] === own],
  ['subgroupAll(v != 3)', (peers) => peers.every(({ v }) => v !== 3)],
  ['subgroupAny(v == 3)', (peers) => peers.some(({ v }) => v === 3)],
  ['subgroupAllEqual(dvec2(1, v > 9))', (peers) => peers.every(({ v }) => v > 9 === peers[0].v > 9)],
  ['hash(subgroupBallot(v > 0))', (peers) => hash(positive(peers))],
  ['hash(alike)', (peers, own) => hash(peers.filter((peer) => isAlike(peer, own)))],
  ['subgroupInverseBallot(subgroupBallot(v > 0))', (_, { v }) => v > 0],
  ['subgroupBallotBitCount(subgroupBallot(v > 0))', (peers) => positive(peers).length],
  ['subgroupBallotBitCount(uvec4(~0u))', () => size],
  ['subgroupBallotInclusiveBitCount(subgroupBallot(v > 0))', (peers, own) => positive(peers).filter(({ lane }) => lane <= own.lane).length],
  ['subgroupBallotExclusiveBitCount(subgroupBallot(true))', (peers, own) => peers.indexOf(own)],
  ['subgroupBallotFindLSB(subgroupBallot(v > 0))', (peers) => positive(peers)[0]?.lane],
  ['subgroupBallotFindMSB(subgroupBallot(v > 0))', (peers) => positive(peers).at(-1)?.lane],
  ['hash(gl_SubgroupEqMask)', (_, own) => hash([own])],
  ['subgroupBallotBitCount(gl_SubgroupGtMask)', (_, { lane }) => size - 1 - lane],
  ['subgroupBallotBitCount(gl_SubgroupLeMask)', (_, { lane }) => lane + 1],
  ['subgroupBroadcastFirst(int64_t(v) << 32) >> 32', (peers) => peers[0].v],
  ['subgroupBroadcast(v, 2)', from(() => 2)],
  ['subgroupShuffle(vec2(0, v), uint(v) % gl_SubgroupSize).y', from(({ v }) => v & (size - 1))],
  ['subgroupShuffle(v > 0, lane) ? 1 : 0', (_, { v }) => v > 0],
  ['subgroupShuffleXor(int8_t(v), gl_SubgroupSize / 2u)', from(({ lane }) => lane ^ (size / 2))],
  ['subgroupShuffleUp(double(v), 3)', from(({ lane }) => lane - 3)],
  ['subgroupShuffleDown(float16_t(v), 1)', from(({ lane }) => lane + 1)],
  ['subgroupQuadBroadcast(v, 2)', from(({ lane }) => (lane & -4) + 2)],
  ['subgroupQuadSwapHorizontal(v)', from(({ lane }) => lane ^ 1)],
  ['subgroupQuadSwapVertical(v)', from(({ lane }) => lane ^ 2)],
  ['subgroupQuadSwapDiagonal(v)', from(({ lane }) => lane ^ 3)],
  ['subgroupRotate(v, 5)', from(({ lane }) => (lane + 5) % size)],
  ['subgroupClusteredRotate(v, 3, 4)', from(({ lane }) => (lane & -4) + ((lane + 3) & 3))],
];

describe.each([
  [4, 7],
  [8, 20],
  [32, 1],
  [32, 3],
  [16, 48],
  [64, 70],
  [128, 136],
])('subgroups of %i in a workgroup of %i', (subgroupSize, size) => {
  const isActive = (i) => i % 5 !== 1 && (i < 16 || i > 26);

  test('votes, ballots and shuffles', async () => {
    await expectCases(exchangeCases(subgroupSize), subgroupSize, size, isActive);
    await expectCases(exchangeCases(subgroupSize), subgroupSize, size, () => true);
  });

  test.each(FORMS)('%s', (form, counts) => expectCases(reductionCases(form, counts), subgroupSize, size, isActive));
});
