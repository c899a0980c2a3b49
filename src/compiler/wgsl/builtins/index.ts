import type { Builtin } from '../check/builtin.js';
import { bitBuiltins } from './bits.js';
import { memoryBuiltins } from './memory.js';
import { numericBuiltins } from './numeric.js';
import { printBuiltins } from './print.js';
import { subgroupMatrixBuiltins } from './subgroup-matrix.js';
import { subgroupBuiltins } from './subgroups.js';
import { textureBuiltins } from './textures.js';

let builtins: Map<string, Builtin> | undefined;

export function allBuiltins(): ReadonlyMap<string, Builtin> {
  const families = [
    numericBuiltins,
    bitBuiltins,
    memoryBuiltins,
    textureBuiltins,
    subgroupBuiltins,
    subgroupMatrixBuiltins,
    printBuiltins,
  ];
  builtins ??= new Map(families.flatMap((family) => Object.entries(family())));
  return builtins;
}
