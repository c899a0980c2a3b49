import { Op } from '../../../spirv/generated/enums.js';
import { FALSE, TRUE } from '../../semantics/constants.js';
import { convert } from '../../semantics/convert.js';
import { Conditional, type Expression, effects, Operation, Text } from '../../semantics/tree.js';
import { BOOL, reshaped, Trait, U32, VOID } from '../../semantics/types.js';
import { fn } from '../builtins/define.js';
import type { BuiltinCall } from '../check/builtin-call.js';
import type { Family } from '../check/records.js';
import { quoted } from '../check/type-names.js';

const GATE = ['GL_EXT_abort'];
const NOT_IN_MEMORY = Trait.Bool | Trait.Opaque | Trait.Cooperative | Trait.SpecSized | Trait.SubByte;

function abort(call: BuiltinCall): Expression {
  const [text = new Text(''), ...given] = call.args;
  const values = given.map((value) => (value.type.scalar === BOOL ? convert(value, reshaped(value.type, U32)) : value));
  const misfit = values.findIndex(({ type }) => type.traits & NOT_IN_MEMORY || type === VOID || type === text.type);
  if (misfit >= 0) return call.fail(misfit + 1, `a message cannot hold ${quoted(values[misfit].type)}`);
  // The instruction ends its block, so it gets one of its own.
  return new Conditional(VOID, TRUE, new Operation(VOID, Op.AbortKHR, [text, ...values]), effects(FALSE));
}

export function aborts(): Family {
  return {
    title: 'Other',
    extensions: { [GATE[0]]: { summary: '`abortEXT`, which stops the device with a message' } },
    names: { abortEXT: fn('void (); void (string, ...)', abort, GATE) },
  };
}
