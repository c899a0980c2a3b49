// What the second cooperative matrix extension adds: changes of use, reductions and per-element functions.
import { describe, expect, test } from 'vitest';
import { compute, grid, list, noise, stored, total, zeros } from '../support/ml.js';

describe.each([
  ['Subgroup', 32, 32, 16, 16, 'float'],
  ['Subgroup', 12, 4, 6, 10, 'float16_t'],
  ['Subgroup', 21, 16, 6, 10, 'int'],
  ['Workgroup', 128, 32, 8, 32, 'float16_t'],
  ['Workgroup', 20, 8, 34, 6, 'double'],
])(
  'in a %s, of %i invocations in subgroups of %i, %i by %i of %s',
  (scope, size, subgroupSize, rows, columns, type) => {
    const teams = scope === 'Subgroup' ? Math.ceil(size / subgroupSize) : 1;
    const a = noise(teams * rows * columns, size);

    /** `body` makes `y` from `x`. Each team has its own, and `wanted` gets the elements of its `x`. */
    async function check(body, [height, width, use = 'C'], wanted) {
      const { c } = await compute(
        `const uint team = ${scope === 'Subgroup' ? 'gl_SubgroupID' : 0};
      M(${rows}, ${columns}, C) x; M(${height}, ${width}, ${use}) y;
      coopMatLoad(x, a, team * ${rows * columns}, ${columns}, BY_ROWS);
      ${body}
      coopMatStore(y, c, team * ${height * width}, ${width}, BY_ROWS);`,
        { a: [type, a], c: [type, zeros(teams * height * width)], n: ['uint', [2]] },
        {
          size,
          subgroupSize,
          globals: `#define T ${type}
          #define M(rows, columns, use) coopmat<T, gl_Scope${scope}, rows, columns, use>
          T add(const in T p, const in T q) { return p + q; }
          T larger(const in T p, const in T q) { if (p > q) return p; return q; }
          T blend(const in uint row, const in uint column, const in T p, const in T q, const in int bias) {
            if (row == column) return T(bias);
            return p * T(row) + q - T(column);
          }`,
        },
      );
      const ofTeam = (team) =>
        grid(height, width, (row, column) => wanted((y, x) => a[(team * rows + y) * columns + x], row, column) + 0);
      expect(c).toEqual(stored(type, list(teams, ofTeam).flat()));
    }
    const reduce = (mode, combine = 'add') => `coopMatReduceNV(y, x, gl_CooperativeMatrixReduce${mode}NV, ${combine});`;

    test('a change of use', () =>
      check(`y = M(${rows}, ${columns}, B)(x);`, [rows, columns, 'B'], (at, row, column) => at(row, column)));

    test('a transpose', () =>
      check('coopMatTransposeNV(y, x);', [columns, rows, 'B'], (at, row, column) => at(column, row)));

    test('row sums, into another width', () =>
      check(reduce('Row'), [rows, 3], (at, row) => total(columns, (i) => at(row, i))));

    test('column maxima, into another height', () =>
      check(reduce('Column', 'larger'), [5, columns], (at, _, column) =>
        Math.max(...list(rows, (i) => at(i, column))),
      ));

    test('the sum of everything', () =>
      check(reduce('RowAndColumn'), [4, 4], (at) => grid(rows, columns, at).reduce((x, y) => x + y)));

    test('sums of 2 by 2', () =>
      check(reduce('2x2'), [rows / 2, columns / 2], (at, row, column) =>
        total(4, (i) => at(2 * row + (i >> 1), 2 * column + (i & 1))),
      ));

    test('a reduction of the last one, in a loop', () =>
      check(
        `for (uint i = 0; i < n[0]; i++) { ${reduce('Column', 'larger')} x = x + y; }`,
        [rows, columns],
        (at, _, column) => 2 * Math.max(...list(rows, (i) => at(i, column))),
      ));

    test('a function of each element, its place, another matrix and a scalar', () =>
      check('coopMatPerElementNV(y, x, blend, x + x, 77);', [rows, columns], (at, row, column) =>
        row === column ? 77 : at(row, column) * (row + 2) - column,
      ));
  },
);

test('a per-element function is not called for padding', async () => {
  const { calls } = await compute(
    `coopmat<float, gl_ScopeWorkgroup, 5, 7, C> x = coopmat<float, gl_ScopeWorkgroup, 5, 7, C>(0.0);
    coopMatPerElementNV(x, x, note);`,
    { calls: ['uint', zeros(70)] },
    {
      globals:
        'float note(const in uint row, const in uint column, const in float p) { calls[7 * row + column]++; return p; }',
    },
  );
  expect(calls).toEqual(list(70, (i) => Number(i < 35)));
});
