import { extendedSet } from '../../../spirv/extended.js';
import { Capability, GroupOperation, Op, Scope } from '../../../spirv/generated/enums.js';
import { uint } from '../../semantics/constants.js';
import { InstructionSet, type Needs, Operation, Word } from '../../semantics/tree.js';
import { byKind, fn, type Names } from '../builtins/define.js';
import type { Family, Predeclared } from '../check/records.js';

/** Each is both a GLSL extension and a SPIR-V one, which has an instruction set of its own name. */
const [BALLOT, TRINARY, GCN] = ['AMD_shader_ballot', 'AMD_shader_trinary_minmax', 'AMD_gcn_shader'];
const NUMBERS = '<T: real i32 u32 i64 u64 i16 u16>';

/** `names` are the instructions for floats, unsigned and signed integers, where they differ. */
function extended(extension: string, signatures: string, ...names: string[]): Predeclared {
  const set = `SPV_${extension}`;
  return fn(
    signatures,
    ({ type, args }) => {
      const name = names.length > 1 ? byKind(type, names[0], names[2], names[1]) : names[0];
      const operands = [
        new InstructionSet(set),
        new Word(extendedSet(set)?.compilerNames.values.get(`${name}AMD`) as number),
        ...args,
      ];
      return new Operation(type, Op.ExtInst, operands).needing({ extensions: [set] });
    },
    [`GL_${extension}`],
  );
}

/**
 * By name: the instructions for floats, signed and unsigned integers, first in uniform control flow and then in any.
 */
const REDUCTIONS: Readonly<Record<string, readonly Op[]>> = {
  min: [
    Op.GroupFMin,
    Op.GroupSMin,
    Op.GroupUMin,
    Op.GroupFMinNonUniformAMD,
    Op.GroupSMinNonUniformAMD,
    Op.GroupUMinNonUniformAMD,
  ],
  max: [
    Op.GroupFMax,
    Op.GroupSMax,
    Op.GroupUMax,
    Op.GroupFMaxNonUniformAMD,
    Op.GroupSMaxNonUniformAMD,
    Op.GroupUMaxNonUniformAMD,
  ],
  add: [
    Op.GroupFAdd,
    Op.GroupIAdd,
    Op.GroupIAdd,
    Op.GroupFAddNonUniformAMD,
    Op.GroupIAddNonUniformAMD,
    Op.GroupIAddNonUniformAMD,
  ],
};

function reduction([float, signed, unsigned]: readonly Op[], operation: GroupOperation): Predeclared {
  const needs: Needs = { capabilities: [Capability.Groups], extensions: [`SPV_${BALLOT}`] };
  return fn(
    `${NUMBERS} T[N] (T[N])`,
    ({ type, args }) =>
      new Operation(type, byKind(type, float, signed, unsigned), [
        uint(Scope.Subgroup),
        new Word(operation),
        ...args,
      ]).needing(needs),
    [`GL_${BALLOT}`],
  );
}

function create(): Names {
  const words = '<T: f32 i32 u32> T[N]';
  const names: Names = {
    swizzleInvocationsAMD: extended(BALLOT, `${words} (T[N], const u32[4])`, 'SwizzleInvocations'),
    swizzleInvocationsMaskedAMD: extended(BALLOT, `${words} (T[N], const u32[3])`, 'SwizzleInvocationsMasked'),
    writeInvocationAMD: extended(BALLOT, `${words} (T[N], T[N], u32)`, 'WriteInvocation'),
    mbcntAMD: extended(BALLOT, 'u32 (u64)', 'Mbcnt'),
    cubeFaceIndexAMD: extended(GCN, 'f32 (f32[3])', 'CubeFaceIndex'),
    cubeFaceCoordAMD: extended(GCN, 'f32[2] (f32[3])', 'CubeFaceCoord'),
    timeAMD: extended(GCN, 'u64 ()', 'Time'),
  };
  for (const word of ['Min3', 'Max3', 'Mid3']) {
    const signatures = '<T: f32 i32 u32 f16 i16 u16> T[N] (T[N], T[N], T[N])';
    names[word.toLowerCase()] = extended(TRINARY, signatures, `F${word}`, `U${word}`, `S${word}`);
  }
  const scans = {
    '': GroupOperation.Reduce,
    InclusiveScan: GroupOperation.InclusiveScan,
    ExclusiveScan: GroupOperation.ExclusiveScan,
  };
  for (const [name, opcodes] of Object.entries(REDUCTIONS)) {
    for (const [scan, operation] of Object.entries(scans)) {
      names[`${name}Invocations${scan}AMD`] = reduction(opcodes, operation);
      names[`${name}Invocations${scan}NonUniformAMD`] = reduction(opcodes.slice(3), operation);
    }
  }
  return names;
}

export function amdFunctions(): Family {
  return {
    title: 'Vendors',
    extensions: {
      [`GL_${BALLOT}`]: { summary: 'reductions, scans and swizzles across invocations' },
      [`GL_${TRINARY}`]: { summary: '`min3`, `max3` and `mid3`' },
      [`GL_${GCN}`]: { summary: 'the faces of a cube map, and `timeAMD`' },
    },
    names: { pattern: /^(?:\w+Invocation\w*|mbcnt|cubeFace\w+|time)AMD$|^m(?:in|ax|id)3$/, create },
  };
}
