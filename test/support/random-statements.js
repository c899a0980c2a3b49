// The parts of a random kernel. A statement has its GLSL `text`, and `run`, which takes the invocations that reach it
// together and gives those that go on to the next.

export const each = (text, act) => ({
  text,
  run: (active) => {
    active.forEach(act);
    return active;
  },
});

export const assign = (name, { text, at }) =>
  each(`${name} = ${text};`, (invocation) => {
    invocation.values[name] = at(invocation);
  });

export const sequence = (statements) => ({
  text: statements.map(({ text }) => text).join('\n'),
  run: (active) => statements.reduce((rest, { run }) => run(rest), active),
});

/** The invocations wait in `list` for the construct that they leave. */
export const jump = (text, list) => ({
  text,
  run: (active) => {
    list.push(...active);
    return [];
  },
});

export const branch = (condition, then, otherwise = sequence([])) => ({
  text: `if ${condition.text} {\n${then.text}\n}${otherwise.text && ` else {\n${otherwise.text}\n}`}`,
  run: (active) => {
    const taken = active.filter(condition.at);
    const rest = active.filter((invocation) => !taken.includes(invocation));
    return [...then.run(taken), ...otherwise.run(rest)];
  },
});

export const BARRIER = { text: 'barrier();', run: (active) => active };
export const laneOf = ({ values }) => values.gl_SubgroupInvocationID;
const sum = (peers) => peers.reduce((total, { value }) => total + value, 0);
const ballotHash = (peers) =>
  peers.reduce((hash, { lane, value }) => hash + (value & 1) * 2 ** (lane & 31) * (2 * (lane >> 5) + 1), 0);

/** Each gets the active invocations of a subgroup in order, and the one whose result it gives. */
export const SUBGROUP_OPERATIONS = [
  ['subgroupAdd($)', sum],
  ['subgroupMax($)', (peers) => Math.max(...peers.map(({ value }) => value))],
  ['subgroupExclusiveAdd($)', (peers, own) => sum(peers.filter(({ lane }) => lane < own))],
  ['subgroupClusteredAdd($, 4)', (peers, own) => sum(peers.filter(({ lane }) => lane >> 2 === own >> 2))],
  ['subgroupBroadcastFirst($)', (peers) => peers[0].value],
  ['uint(subgroupElect())', (peers, own) => peers[0].lane === own],
  ['uint(subgroupAny($ % 5u == 0u))', (peers) => peers.some(({ value }) => value % 5 === 0)],
  ['uint(subgroupAllEqual($))', (peers) => peers.every(({ value }) => value === peers[0].value)],
  ['hash(subgroupBallot($ % 2u == 1u))', ballotHash],
  ['neighbour($)', (peers, own) => peers.find(({ lane }) => lane === (own ^ 3))?.value ?? 0],
];

export const LIBRARY = `uint fold(uint64_t x) { return uint(x) ^ uint(x >> 32); }
uint same(uint x) { return x; }
uint hash(uvec4 x) { return x.x + 3u * x.y + 5u * x.z + 7u * x.w; }
uint neighbour(uint x) {
  uint found = subgroupShuffleXor(x, 3u);
  return subgroupBallotBitExtract(subgroupBallot(true), gl_SubgroupInvocationID ^ 3u) ? found : 0u;
}`;
