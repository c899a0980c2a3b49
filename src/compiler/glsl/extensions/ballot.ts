// The ballots that are older than subgroups in SPIR-V's core. Their masks are 64-bit integers.

import { BuiltIn, Capability, Op } from '../../../spirv/generated/enums.js';
import { construct, operation, partsOf, swizzle } from '../../semantics/operations.js';
import { type Expression, type Needs, Operation, once } from '../../semantics/tree.js';
import { type Type, TypeKind, U32, U64, vectorOf } from '../../semantics/types.js';
import { fn, input, type Names } from '../builtins/define.js';
import { type Family, Meaning, type Predeclared } from '../check/records.js';

const GATE = ['GL_ARB_shader_ballot'];
const NEEDS: Needs = { capabilities: [Capability.SubgroupBallotKHR] };

const asMask = (words: Expression): Expression => operation(Op.Bitcast, U64, [swizzle(words, [0, 1])]);

/** For an instruction that takes only scalars. */
function byComponent(value: Expression, apply: (component: Expression) => Expression): Expression {
  return value.type.kind === TypeKind.Scalar ? apply(value) : construct(value.type, partsOf(value).map(apply));
}

function variable(name: string, builtIn: BuiltIn, type: Type): Predeclared {
  const words = input(name, type, builtIn, { gate: GATE, needs: NEEDS });
  if (type === U32 || words.meaning !== Meaning.Value) return words;
  return { ...words, create: (context, span) => asMask(context.valueOf(words, span)) };
}

function create(): Names {
  const reading = (parameters: string, opcode: Op): Predeclared =>
    fn(
      `<T: f32 i32 u32> T[N] (${parameters})`,
      ({ args: [value, ...rest] }) => {
        const lane = rest.map(once);
        return byComponent(value, (component) => new Operation(component.type, opcode, [component, ...lane]));
      },
      GATE,
    );
  const names: Names = {
    ballotARB: fn(
      'u64 (bool)',
      ({ args }) => asMask(new Operation(vectorOf(U32, 4), Op.SubgroupBallotKHR, args)),
      GATE,
    ),
    readInvocationARB: reading('T[N], u32', Op.SubgroupReadInvocationKHR),
    readFirstInvocationARB: reading('T[N]', Op.SubgroupFirstInvocationKHR),
  };
  const variables = {
    Size: BuiltIn.SubgroupSize,
    Invocation: BuiltIn.SubgroupLocalInvocationId,
    EqMask: BuiltIn.SubgroupEqMask,
    GeMask: BuiltIn.SubgroupGeMask,
    GtMask: BuiltIn.SubgroupGtMask,
    LeMask: BuiltIn.SubgroupLeMask,
    LtMask: BuiltIn.SubgroupLtMask,
  };
  for (const [word, builtIn] of Object.entries(variables)) {
    const name = `gl_SubGroup${word}ARB`;
    names[name] = variable(name, builtIn, vectorOf(U32, word.endsWith('Mask') ? 4 : 1));
  }
  return names;
}

export function ballots(): Family {
  return {
    title: 'Subgroups',
    extensions: { [GATE[0]]: { summary: 'the older ballots, such as `ballotARB` and `gl_SubGroupEqMaskARB`' } },
    names: { pattern: /^(?:gl_SubGroup\w+|ballot|read(?:First)?Invocation)ARB$/, create },
  };
}
