// What WebAssembly's SIMD lacks, built from what it has.
import { F16 } from '../../../base/numeric/formats.js';
import { Code, isDivision, isShift } from '../../ir/codes.js';
import type { Repr, Value } from '../../ir/nodes.js';
import { expandDivision } from '../../legalise/division.js';
import type { Machine, MachineBuilder } from '../../legalise/machine.js';
import { highProduct } from '../../math/bits.js';
import { fusedSingle } from '../../math/floats.js';
import { decodeHalf, encodeNarrow, roundToHalf } from '../../math/narrow-floats.js';
import { vectorInstruction } from './instructions.js';

function expand(b: MachineBuilder, code: Code, _repr: Repr, args: readonly Value[]): Value | undefined {
  const [x, y, z] = args;
  // biome-ignore format: a table
  switch (code) {
    case Code.MulAdd: return b.add(z, b.mul(x, y));
    case Code.Fma: return fusedSingle(b, x, y, z);
    case Code.DecodeHalf: return decodeHalf(b, x);
    case Code.EncodeHalf: return encodeNarrow(b, F16, x);
    case Code.RoundHalf: return roundToHalf(b, x);
    case Code.MulHighU: return x.isVector || y.isVector ? undefined : highProduct(b, x, y, 32, false);
    // V8 does as much for a scalar by itself.
    default: return isDivision(code) && x.isVector ? expandDivision(b, code, args) : undefined;
  }
}

const MOVES_BITS = [Code.Select, Code.Copy, Code.Bitcast, Code.MulHighU];

function hasVectorForm(code: Code, args: readonly Value[]): boolean {
  return isShift(code) ? !args[1].isVector : MOVES_BITS.includes(code) || vectorInstruction(code, args[0].repr) !== 0;
}

/** Of sixteen registers, V8 keeps two for itself. */
export const WASM_MACHINE: Machine = {
  registersFor: (lanes) => (4 * 14) / lanes,
  loadsHalves: false,
  prefetches: false,
  scattersQuickly: false,
  expand,
  hasVectorForm,
};
