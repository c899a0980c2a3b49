// Whether ray queries may meet opacity micromaps. The shader says so by declaring a built-in constant again.
import { NOWHERE } from '../../../base/source.js';
import { ExecutionMode } from '../../../spirv/generated/enums.js';
import { Version } from '../../../spirv/target.js';
import { FALSE } from '../../semantics/constants.js';
import { type Expression, Kind } from '../../semantics/tree.js';
import { Access, BOOL } from '../../semantics/types.js';
import type { Context } from '../check/context.js';
import { type Family, Meaning } from '../check/records.js';
import { declareSpecConstant, type Redeclaration } from '../check/variables.js';

const EXTENSION = 'GL_EXT_opacity_micromap_ray_query_mode';
const NAME = 'gl_EnableOpacityMicromapEXT';

class Choice {
  /** Null until it is declared again or read. */
  value: Expression | null = null;
}

function settle(context: Context): Expression {
  const choice = context.stateOf(Choice);
  choice.value ??= FALSE;
  return choice.value;
}

function redeclare(context: Context, { qualifiers, type, name, initializer }: Redeclaration): void {
  const choice = context.stateOf(Choice);
  const id = qualifiers.layoutItem('constant_id');
  const value = initializer?.value;
  const isConstant =
    type === BOOL && qualifiers.access & Access.Const && value?.kind === Kind.Constant && value.type === BOOL;
  if (choice.value) context.error(name, `'${NAME}' can only be declared again once, and before its first use`);
  else if (id && !type) choice.value = declareSpecConstant(context, qualifiers, name, FALSE);
  else if (isConstant && !id) choice.value = value;
  else context.error(name, `expected 'const bool ${NAME} = true;' or 'layout(constant_id = N) ${NAME};'`);
}

export function micromapMode(): Family {
  return {
    title: 'Ray tracing',
    extensions: {
      [EXTENSION]: {
        summary: `\`${NAME}\``,
        finish(context) {
          context.requireTarget(Version.V1_4, NOWHERE, EXTENSION);
          context.modes.add(ExecutionMode.OpacityMicromapIdKHR, settle(context));
          context.features.needs.push({ extensions: ['SPV_KHR_opacity_micromap'] });
        },
      },
    },
    names: { [NAME]: { meaning: Meaning.Value, gate: [EXTENSION], create: settle, redeclare } },
  };
}
