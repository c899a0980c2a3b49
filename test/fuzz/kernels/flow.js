// Random control flow. A place has its `depth`, `isUniform` if the whole workgroup is there together, and the `jumps`
// that it may take: each with `needsAll` if it leaves a place that must stay uniform.
import { matrixProduct, vectorProduct } from './cooperative.js';
import {
  assignment,
  atomic,
  exchange,
  keptAcrossBarrier,
  localArray,
  reference,
  store,
  subgroupOperation,
} from './statements.js';

const indented = (lines) => lines.map((line) => `  ${line}`);

function fork(kernel, place) {
  const isUniform = kernel.random.below(3) === 0;
  return [isUniform, { ...place, isUniform: place.isUniform && isUniform, depth: place.depth + 1 }];
}

function arm(kernel, place) {
  const jumps = place.jumps.filter(({ needsAll }) => place.isUniform || !needsAll);
  const ending = jumps.length > 0 && kernel.random.below(3) === 0 ? [kernel.random.pick(jumps).text] : [];
  return indented([...block(kernel, place, 2), ...ending]);
}

function selection(kernel, place) {
  const [isUniform, inner] = fork(kernel, place);
  const taken = [`if ${kernel.expressions.condition(isUniform)} {`, ...arm(kernel, inner)];
  return [...taken, ...(kernel.random.below(2) ? ['} else {', ...arm(kernel, inner)] : []), '}'];
}

function cases(kernel, place) {
  const [isUniform, inner] = fork(kernel, place);
  const selector = `${kernel.expressions.position(isUniform)} % 4u`;
  const fallsThrough = kernel.random.below(2) === 0;
  const [first, second] = [0, 1].map(() => indented(block(kernel, inner, 1)));
  return [
    `switch (${selector}) { case 1u:;`,
    ...first,
    `${fallsThrough ? '' : 'break; '}case 0u: case 3u:;`,
    ...second,
    '}',
  ];
}

function loop(kernel, place) {
  const { random, expressions } = kernel;
  const [isUniform, inner] = fork(kernel, place);
  const name = kernel.fresh('i');
  const position = expressions.position(isUniform);
  const header = random.pick([
    `uint ${name} = 0u; ${name} < ${1 + random.below(5)}u; ${name}++`,
    `uint ${name} = 0u; ${name} < ${position} % 6u; ${name}++`,
    `uint ${name} = ${position}; ${name} < 40u + seed; ${name} += ${random.pick([8, 16, 32])}u`,
    `uint ${name} = ${position} & 15u; ${name} > 0u; ${name} >>= 1`,
  ]);
  const own = ['break;', 'continue;'].map((text) => ({ text, needsAll: inner.isUniform }));
  inner.jumps = [...place.jumps.filter(({ text }) => text === 'return;'), ...own, ...own];
  expressions.counters.push({ name, isUniform: inner.isUniform });
  const body = indented(block(kernel, inner, 3));
  expressions.counters.pop();
  return [`for (${header}) {`, ...body, '}'];
}

/** Each with the feature that it belongs to, and whether the whole workgroup must be there. */
const STATEMENTS = [
  [localArray, 'arrays', false],
  [exchange, 'barriers', true],
  [keptAcrossBarrier, 'barriers', true],
  [atomic, 'atomics', false],
  [subgroupOperation, 'subgroups', false],
  [reference, 'references', false],
  [matrixProduct, 'matrices', true],
  [vectorProduct, 'vectors', false],
];

function statement(kernel, place) {
  const kinds = [assignment, assignment, store];
  if (kernel.budget-- > 0) {
    for (const [make, feature, needsAll] of STATEMENTS)
      if (kernel.has(feature) && (place.isUniform || !needsAll)) kinds.push(make, make, make);
    if (kernel.has('flow') && place.depth < 3) kinds.push(selection, selection, loop, loop, loop, cases);
  }
  return kernel.random.pick(kinds)(kernel, place);
}

/** Gives its lines. */
export function block(kernel, place, most) {
  return Array.from({ length: 1 + kernel.random.below(most) }, () => statement(kernel, place)).flat();
}
