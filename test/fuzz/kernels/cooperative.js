// Random statements on cooperative matrices and vectors. A store with a hostile stride or layout may put several
// components in one place, so there every component has the same value.
import { SCALARS, typeOf } from './types.js';

const { f16, f32, f64, i8, i16, i32, u8, u32 } = SCALARS;

/** The types of the two factors and of the sum. */
// biome-ignore format: a table
const PRODUCTS = [
  [f16, f16, f32], [f16, f16, f32], [f16, f16, f16], [f32, f32, f32], [f64, f64, f64], [i8, i8, i32], [u8, u8, u32], [u8, i8, i32],
  [i16, i16, i32],
];
const LENGTHS = [1, 3, 4, 8, 8, 16, 16, 17, 24];
const CLAMP_MODES = ['Undefined', 'Constant', 'ClampToEdge', 'Repeat', 'MirrorRepeat'];

/** A uniform word: the given one, or now and then a hostile one. */
function word(kernel, value) {
  if (kernel.strays()) return kernel.expressions.hostile(true);
  return kernel.random.below(3) ? `${value}u` : `(${value}u + seed / 64u)`;
}

const matrixLayout = (random) => `gl_CooperativeMatrixLayout${random.pick(['RowMajor', 'ColumnMajor'])}`;

/** The statements that declare a tensor layout and perhaps a view, and the operands that name them. */
function tensorAddressing(kernel, rows, columns) {
  const { random } = kernel;
  const words = (...values) => values.map((value) => word(kernel, value)).join(', ');
  const [layout, view] = [kernel.fresh('layout'), kernel.fresh('view')];
  const kind = `2, gl_CooperativeMatrixClampMode${random.pick(CLAMP_MODES)}NV`;
  const size = words(1 + random.below(rows + 4), 1 + random.below(columns + 4));
  const lines = [
    `tensorLayoutNV<${kind}> ${layout} = setTensorLayoutDimensionNV(createTensorLayoutNV(${kind}), ${size});`,
  ];
  if (random.below(2)) lines.push(`${layout} = setTensorLayoutStrideNV(${layout}, ${words(columns + 4, 1)});`);
  lines.push(`${layout} = sliceTensorLayoutNV(${layout}, ${words(random.below(3), rows, random.below(3), columns)});`);
  if (random.below(3)) return [lines.join(' '), layout];
  const order = `2, false, ${random.pick(['0, 1', '1, 0'])}`;
  const clip = words(random.below(2), rows, random.below(2), columns);
  lines.push(`tensorViewNV<${order}> ${view} = setTensorViewClipNV(createTensorViewNV(${order}), ${clip});`);
  return [lines.join(' '), `${layout}, ${view}`];
}

function loadMatrix(kernel, name, scalar, rows, columns) {
  const { random } = kernel;
  const from = `${name}, ${kernel.input(typeOf(scalar), false).name}, ${word(kernel, 16 * random.below(3))}`;
  if (kernel.has('tensors') && random.below(2)) {
    const [declarations, addressing] = tensorAddressing(kernel, rows, columns);
    return `${declarations} coopMatLoadTensorNV(${from}, ${addressing});`;
  }
  return `coopMatLoad(${from}, ${word(kernel, random.pick([rows, columns, 32]))}, ${matrixLayout(random)});`;
}

function storeOneValue(kernel, matrixType, scalar, rows, columns) {
  const { random } = kernel;
  const output = kernel.output(typeOf(scalar), 1 + random.below(2 * rows * columns));
  const to = `${matrixType}(7), ${output}, ${word(kernel, 0)}`;
  if (!kernel.has('tensors')) return `coopMatStore(${to}, ${word(kernel, 32)}, ${matrixLayout(random)});`;
  const [declarations, addressing] = tensorAddressing(kernel, rows, columns);
  return `${declarations} coopMatStoreTensorNV(${to}, ${addressing});`;
}

export function matrixProduct(kernel) {
  const { random, expressions } = kernel;
  const [left, right, sum] = random.pick(PRODUCTS);
  const [m, n, k] = [0, 1, 2].map(() => random.pick(LENGTHS));
  const scope = random.pick(['Subgroup', 'Subgroup', 'Workgroup']);
  const matrix = ({ name }, rows, columns, use) =>
    `coopmat<${name}, gl_Scope${scope}, ${rows}, ${columns}, gl_MatrixUse${use}>`;
  const Sum = matrix(sum, m, n, 'Accumulator');
  const lines = [
    `${matrix(left, m, k, 'A')} a = ${matrix(left, m, k, 'A')}(1); ${loadMatrix(kernel, 'a', left, m, k)}`,
    `${matrix(right, k, n, 'B')} b = ${matrix(right, k, n, 'B')}(2); ${loadMatrix(kernel, 'b', right, k, n)}`,
    `${Sum} c = ${Sum}(3); ${random.below(2) ? loadMatrix(kernel, 'c', sum, m, n) : ''}`,
    `${random.below(3) ? '' : 'for (uint i = 0u; i < seed % 4u; i++) '}c = coopMatMulAdd(a, b, c);`,
  ];
  const own = kernel.variable(typeOf(sum));
  const extras = [
    () => '',
    () => `c = c * ${sum.name}(3) - c;`,
    () => `for (int i = 0; i < c.length(); i++) c[i] += ${own};`,
    () => `${own} += c[${expressions.index(2)}];`,
    () => storeOneValue(kernel, Sum, sum, m, n),
  ];
  lines.push(random.pick(extras)());
  const subgroups = Math.ceil(kernel.invocations / kernel.subgroupSize);
  const [teams, team] =
    scope === 'Subgroup' ? [subgroups, `(gl_WorkGroupID.x * ${subgroups}u + gl_SubgroupID)`] : [1, 'gl_WorkGroupID.x'];
  const layout = matrixLayout(random);
  const output = kernel.output(typeOf(sum), Math.min(kernel.groups * teams * m * n, 4000));
  lines.push(`coopMatStore(c, ${output}, ${team} * ${m * n}u, ${layout.endsWith('RowMajor') ? n : m}u, ${layout});`);
  return `{ ${lines.join(' ')} }`;
}

/** The input, what it is read as, the matrix and the result. */
// biome-ignore format: a table
const VECTOR_PRODUCTS = [
  [f16, f16, f16, f16], [f16, f16, f16, f32], [f32, f16, f16, f32], [f32, f32, f32, f32], [i8, i8, i8, i32], [f32, i8, i8, i32],
  [u8, u8, u8, u32],
];

export function vectorProduct(kernel) {
  const { random, expressions } = kernel;
  const [given, readAs, weight, sum] = random.pick(VECTOR_PRODUCTS);
  const [m, k] = [0, 1].map(() => random.pick(LENGTHS));
  const source = (scalar) => {
    const isUniform = random.below(2) === 0;
    const offset = kernel.strays()
      ? `${expressions.hostile(isUniform)} & ~15u`
      : `${expressions.position(isUniform)} * 16u`;
    return `${kernel.input(typeOf(scalar), false).name}, ${offset}`;
  };
  const layout = random.pick(['RowMajor', 'ColumnMajor', 'InferencingOptimal']);
  const stride = `${word(kernel, 32 * weight.bytes)} & ~15u`;
  const shape = `${m}, ${k}, gl_CooperativeVectorMatrixLayout${layout}NV, false, ${stride}`;
  const operands = `y, x, ${readAs.component}, ${source(weight)}, ${weight.component}`;
  const product = random.below(2)
    ? `coopVecMatMulNV(${operands}, ${shape});`
    : `coopVecMatMulAddNV(${operands}, ${source(sum)}, ${sum.component}, ${shape});`;
  const Result = `coopvecNV<${sum.name}, ${m}>`;
  const own = kernel.variable(typeOf(sum));
  const extra = random.pick(['', `y = max(y, ${Result}(0)) * ${own};`, `${own} += y[${expressions.index(m)}];`]);
  const bytes = 16 * Math.ceil((m * sum.bytes) / 16);
  const output = kernel.output(typeOf(sum), Math.min((kernel.total * bytes) / sum.bytes, 4000));
  const offset = `id * ${bytes}u${kernel.strays() ? ' + (wild & ~15u)' : ''}`;
  const load = `coopvecNV<${given.name}, ${k}> x; coopVecLoadNV(x, ${source(given)});`;
  return `{ ${load} ${Result} y; ${product} ${extra} coopVecStoreNV(y, ${output}, ${offset}); }`;
}
