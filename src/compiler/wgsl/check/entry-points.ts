import { StorageClass } from '../../../spirv/generated/enums.js';
import { componentwise, Operator } from '../../semantics/arithmetic.js';
import { uint } from '../../semantics/constants.js';
import { convert } from '../../semantics/convert.js';
import type { Expression, Known } from '../../semantics/tree.js';
import { I32, U32, VOID } from '../../semantics/types.js';
import type { Attribute, Declaration } from '../syntax/ast.js';
import { type Attributes, numberIn, PORT_ATTRIBUTES, readAttributes } from './attributes.js';
import { type Context, STAGE_NAMES, Stage } from './context.js';
import { checkValue } from './expressions.js';
import type { UserFunction } from './functions.js';
import { safeOperator } from './guarantees.js';
import { compared, deferError, either } from './pipeline-errors.js';
import { checkPorts, type Port, portsOf, readPort } from './ports.js';
import { checkSize } from './type-names.js';
import { isIndex } from './types.js';
import { Phase } from './values.js';

function checkWorkgroupSize(context: Context, attribute: Attribute): Known[] {
  const sizes = attribute.arguments.map((expr) => checkSize(context, expr, 'the size of a workgroup', true) ?? uint(1));
  const types = attribute.arguments.map((expr) => checkValue(context, expr).type);
  if (types.includes(I32) && types.includes(U32))
    context.error(attribute, 'the sizes of a workgroup must have one type');
  // An override keeps its type, so that a tool that reads the module finds the size under its SpecId.
  const type = sizes.find(({ isSpec }) => isSpec)?.type ?? U32;
  return [0, 1, 2].map((axis) => convert(sizes[axis] ?? uint(1), type) as Known);
}

function checkSubgroupSize(context: Context, attribute: Attribute, width: Known | undefined): void {
  const message = 'the size of a subgroup must be a power of two';
  const { code, phase, type } = checkValue(context, attribute.arguments[0]);
  let lanes: Expression;
  if (phase === Phase.Override && isIndex(type)) {
    lanes = convert(code, U32);
    const otherBits = componentwise(Operator.And, lanes, componentwise(Operator.Subtract, lanes, uint(1)));
    deferError(
      context,
      attribute,
      message,
      either(compared(code, Operator.Less, 1), compared(otherBits, Operator.NotEqual, 0)),
    );
  } else {
    const count = numberIn(context, attribute, 1) ?? 1;
    if (count & (count - 1)) context.error(attribute, message);
    lanes = uint(count);
  }
  if (!width) return;
  const rest = safeOperator(Operator.Modulo, convert(width, U32), lanes);
  deferError(
    context,
    attribute,
    "the workgroup's width must be a multiple of the size of a subgroup",
    compared(rest, Operator.NotEqual, 0),
  );
}

function checkStage(context: Context, owner: UserFunction, attributes: Attributes): void {
  const { workgroup_size: size, subgroup_size: subgroupSize } = attributes;
  for (const stage of [Stage.Vertex, Stage.Fragment, Stage.Compute]) {
    const attribute = attributes[STAGE_NAMES[stage]];
    if (attribute && owner.stage) context.error(attribute, 'a function can be the entry point of only one stage');
    else if (attribute) owner.stage = stage;
  }
  const stray = owner.stage === Stage.Compute ? undefined : (size ?? subgroupSize);
  if (stray) context.error(stray, `'@${stray.name}' is only for '@compute'`);
  if (owner.stage === Stage.Compute && !size)
    context.error(owner.declaration, "a compute shader needs '@workgroup_size'");
  if (size) owner.workgroupSize = checkWorkgroupSize(context, size);
  if (!subgroupSize) return;
  // Vulkan takes the size with the pipeline, so the module has no place for it.
  context.requireExtension('subgroup_size_control', subgroupSize, "'@subgroup_size'");
  checkSubgroupSize(context, subgroupSize, owner.workgroupSize[0]);
}

/** The stage, the workgroup size, the inputs and the outputs. */
export function checkEntryAttributes(context: Context, owner: UserFunction, attributes: Attributes): void {
  const { declaration, parameterTypes, result } = owner;
  checkStage(context, owner, attributes);
  const { stage } = owner;
  const allowed = stage ? PORT_ATTRIBUTES.filter((name) => name !== 'blend_src') : [];
  const where = stage ? 'a parameter or a result' : 'a function that is no entry point';
  const portsFor = (list: readonly Attribute[], part: Declaration, type: typeof result): Port[] => {
    const own = readPort(context, readAttributes(context, list, allowed, where), type, part);
    return stage && type !== VOID ? portsOf(context, own, type, part) : [];
  };
  owner.inputs = declaration.parts.map((part, i) => portsFor(part.attributes, part, parameterTypes[i]));
  owner.outputs = portsFor(declaration.resultAttributes, declaration, result);
  if (!stage) return;
  checkPorts(context, owner.inputs.flat(), stage, true);
  checkPorts(context, owner.outputs, stage, false);
  if (stage === Stage.Vertex && !owner.outputs.some(({ key }) => key === '@builtin(position)'))
    context.error(declaration, "a vertex shader must return '@builtin(position)'");
}

/** What an entry point reaches must suit its stage, and must not share a binding. */
export function checkReach(context: Context, { declaration, stage, usage }: UserFunction): void {
  const reason = stage ? usage.barred.get(stage) : undefined;
  const note = { message: `the entry point '${declaration.name}' reaches it`, span: declaration };
  if (reason) context.error(reason.span, `${reason.what} cannot be used in a ${STAGE_NAMES[stage]} shader`, [note]);
  const slots = new Map<string, Declaration>();
  for (const { variable, declaration: resource } of usage.globals) {
    const binding = variable?.binding;
    const slot =
      binding && !binding.inHeap
        ? `@group(${binding.set}) @binding(${binding.binding})`
        : variable?.storage === StorageClass.PushConstant
          ? "the address space 'immediate'"
          : '';
    const other = slots.get(slot);
    if (slot && other)
      context.error(resource, `'${resource.name}' and '${other.name}' both have ${slot}`, [
        { message: `'${other.name}' is declared here`, span: other },
        note,
      ]);
    slots.set(slot, resource);
  }
}
