// Tracks how many significant bits a float has. A product of two short floats is exact, so fusing it with an addition
// changes no result, and the targets that can fuse give the same bits as those that cannot.
import { Code } from './codes.js';
import { ANY_DIGITS, Repr, type Value } from './nodes.js';

export const HALF_DIGITS = 11;

export function digitsOf(code: Code, [x, y, z]: readonly Value[]): number {
  // biome-ignore format: a table
  switch (code) {
    case Code.DecodeHalf: case Code.RoundHalf: return HALF_DIGITS;
    case Code.Convert: return x.repr === Repr.I32 ? Math.min(32 - Math.clz32(x.most), ANY_DIGITS) : ANY_DIGITS;
    case Code.Neg: case Code.Abs: case Code.Copy: return x.digits;
    case Code.Select: return Math.max(y.digits, z.digits);
    default: return ANY_DIGITS;
  }
}

export const areShort = (x: number, y: number): boolean => Math.max(x, y) < ANY_DIGITS && x + y <= ANY_DIGITS;

export const isExactProduct = ({ code, repr, args }: Value): boolean =>
  code === Code.Mul && repr === Repr.F32 && areShort(args[0].digits, args[1].digits);
