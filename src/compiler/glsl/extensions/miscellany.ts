// Extensions of a name or two each.

import { BuiltIn, DebugPrintf, Op } from '../../../spirv/generated/enums.js';
import { type Expression, InstructionSet, Operation, Word } from '../../semantics/tree.js';
import { Access, I32, isScalarOrVector, TypeKind, VOID } from '../../semantics/types.js';
import { fn, input, qualifier } from '../builtins/define.js';
import type { BuiltinCall } from '../check/builtin-call.js';
import { Site } from '../check/qualifiers.js';
import type { Family } from '../check/records.js';
import { quoted } from '../check/type-names.js';

const ATTRIBUTES = 'GL_EXT_control_flow_attributes';
const EXPECT = ['GL_EXT_expect_assume'];

function debugPrintf(call: BuiltinCall): Expression {
  const misfit = call.args.findIndex(
    ({ type }, i) => i > 0 && !isScalarOrVector(type) && type.kind !== TypeKind.Reference,
  );
  if (misfit > 0)
    return call.fail(misfit, `only scalars and vectors can be printed, not ${quoted(call.args[misfit].type)}`);
  return new Operation(VOID, Op.ExtInst, [
    new InstructionSet('NonSemantic.DebugPrintf'),
    new Word(DebugPrintf.DebugPrintf),
    ...call.args,
  ]);
}

export function miscellany(): Family {
  return {
    title: 'Other',
    extensions: {
      [ATTRIBUTES]: { summary: '`[[unroll]]`, `[[flatten]]` and their like' },
      [`${ATTRIBUTES}2`]: { summary: 'iteration counts as loop hints', implies: [ATTRIBUTES] },
      GL_EXT_subgroup_uniform_control_flow: { summary: 'the attribute of that name on `main`' },
      GL_EXT_maximal_reconvergence: { summary: '`[[maximally_reconverges]]` on `main`' },
      GL_EXT_function_control_attributes: { summary: '`[[inline]]` and `[[noinline]]`' },
      GL_EXT_nonuniform_qualifier: { summary: '`nonuniformEXT`, and unsized arrays of resources' },
      GL_EXT_null_initializer: { summary: '`= {}`, also for shared memory' },
      GL_EXT_spec_constant_composites: { summary: 'any composite of specialisation constants as a constant' },
      GL_EXT_debug_printf: { summary: '`debugPrintfEXT`' },
      GL_EXT_device_group: { summary: '`gl_DeviceIndex`' },
      [EXPECT[0]]: { summary: '`assumeEXT` and `expectEXT`' },
    },
    names: {
      nonuniformEXT: qualifier(
        {
          sites:
            Site.Local | Site.Global | Site.Parameter | Site.Result | Site.Input | Site.InputMember | Site.StructMember,
          access: Access.NonUniform,
        },
        ['GL_EXT_nonuniform_qualifier'],
      ),
      debugPrintfEXT: fn('void (string, ...)', debugPrintf, ['GL_EXT_debug_printf']),
      gl_DeviceIndex: input('gl_DeviceIndex', I32, BuiltIn.DeviceIndex, { gate: ['GL_EXT_device_group'] }),
      assumeEXT: fn('void (bool)', ({ args }) => new Operation(VOID, Op.AssumeTrueKHR, args), EXPECT),
      expectEXT: fn(
        '<T: integer bool> T[N] (T[N], T[N])',
        ({ type, args }) => new Operation(type, Op.ExpectKHR, args),
        EXPECT,
      ),
    },
  };
}
