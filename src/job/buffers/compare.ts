import type { Diagnostic } from '../../base/diagnostics.js';
import { NumberKind, type Scalar } from '../../base/numeric/formats.js';
import { toNumber } from '../../base/numeric/scalar.js';
import type { Kind } from '../../base/option-table.js';
import { counted } from '../../base/words.js';
import type { Contents } from './contents.js';
import { indexText, textOf } from './values.js';

const MOST_SHOWN = 5;
export const DEFAULT_TOLERANCE = 1e-5;
export const TOLERANCE: Kind = {
  wanted: 'a number, 0 or more',
  accepts: (value) => typeof value === 'number' && value >= 0,
};

/**
 * Floats may differ by the tolerance, times the wanted value where that is above 1. Integers must be equal. `onNote`
 * hears the byte offset of each value that gets a note.
 */
export function compareContents(
  got: Contents,
  wanted: Contents,
  tolerance: number,
  title: string,
  source: string,
  onNote?: (offset: number) => void,
): Diagnostic[] {
  if (got.count !== wanted.count)
    return [
      { severity: 'error', message: `${title} has ${counted(got.count, 'value')}, but ${source} has ${wanted.count}` },
    ];
  const expected: Scalar[] = [];
  wanted.forEachScalar((value) => expected.push(value));
  const notes: Diagnostic[] = [];
  let count = 0;
  got.forEachScalar((value, format, i, offset) => {
    if (value === expected[i]) return;
    const [x, y] = [toNumber(format, value), toNumber(format, expected[i])];
    const isNear = Object.is(x, y) || (Number.isFinite(y) && Math.abs(x - y) <= tolerance * Math.max(1, Math.abs(y)));
    if ((format.kind === NumberKind.Float && isNear) || ++count > MOST_SHOWN) return;
    onNote?.(offset);
    notes.push({
      severity: 'note',
      message:
        `${got.shape.length === 0 ? 'it' : indexText(got.shape, i)} is ${textOf(format, value)}, ` +
        `not ${textOf(format, expected[i])}`,
    });
  });
  return count === 0
    ? []
    : [
        {
          severity: 'error',
          message: `${title} differs from ${source} in ${count} of ${counted(got.count, 'value')}`,
          notes,
        },
      ];
}
