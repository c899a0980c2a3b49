// The variables behind an entry point's inputs and outputs.

import { BuiltIn, Capability, Decoration, StorageClass } from '../../../spirv/generated/enums.js';
import { componentwise, Operator } from '../../semantics/arithmetic.js';
import { filled, uint } from '../../semantics/constants.js';
import { convert } from '../../semantics/convert.js';
import { construct, extract, swizzle } from '../../semantics/operations.js';
import { Variable } from '../../semantics/program.js';
import { Assign, type Expression, Index, once } from '../../semantics/tree.js';
import { F16, F32, isInteger, type Type, U32, vectorOf } from '../../semantics/types.js';
import { type Context, Stage } from '../check/context.js';
import type { UserFunction } from '../check/functions.js';
import type { Port } from '../check/ports.js';

const add = (a: Expression, b: Expression): Expression => componentwise(Operator.Add, a, b);
const multiply = (a: Expression, b: Expression): Expression => componentwise(Operator.Multiply, a, b);

export class PortVariables {
  readonly variables: Variable[] = [];

  constructor(
    private readonly context: Context,
    private readonly owner: UserFunction,
  ) {}

  read(port: Port): Expression {
    if (port.builtin?.builtIn !== null) return this.place(port, StorageClass.Input);
    const isGlobal = port.key.includes('global');
    const triple = vectorOf(U32, 3);
    const id = once(this.builtInInput(isGlobal ? BuiltIn.GlobalInvocationId : BuiltIn.WorkgroupId, triple));
    const groups = once(this.builtInInput(BuiltIn.NumWorkgroups, triple));
    const extent = (axis: number): Expression =>
      isGlobal ? multiply(extract(groups, axis), this.owner.workgroupSize[axis]) : extract(groups, axis);
    return add(extract(id, 0), multiply(extent(0), add(extract(id, 1), multiply(extent(1), extract(id, 2)))));
  }

  write(port: Port, value: Expression): Expression {
    return new Assign(port.type, this.place(port, StorageClass.Output), value);
  }

  /** WebGPU's points are one pixel wide, and Vulkan needs to be told. */
  writePointSize(): Expression {
    return new Assign(
      F32,
      this.declare('point_size', F32, StorageClass.Output, BuiltIn.PointSize).reference,
      filled(F32, 1),
    );
  }

  /** Three numbers that tell invocations apart: the global id, the vertex and its instance, or the pixel. */
  invocationId(): Expression {
    const { stage } = this.owner;
    const triple = vectorOf(U32, 3);
    if (stage === Stage.Compute) return this.builtInInput(BuiltIn.GlobalInvocationId, triple);
    const pair =
      stage === Stage.Vertex
        ? [BuiltIn.VertexIndex, BuiltIn.InstanceIndex].map((builtIn) => this.builtInInput(builtIn, U32))
        : [convert(swizzle(this.builtInInput(BuiltIn.FragCoord, vectorOf(F32, 4)), [0, 1]), vectorOf(U32, 2))];
    return construct(triple, [...pair, uint(0)]);
  }

  builtInInput(builtIn: BuiltIn, type: Type): Expression {
    return this.declare('', type, StorageClass.Input, builtIn).reference;
  }

  private declare(name: string, type: Type, storage: StorageClass, builtIn: BuiltIn | null): Variable {
    const existing =
      builtIn === null
        ? undefined
        : this.variables.find((each) => each.builtIn === builtIn && each.storage === storage);
    if (existing) return existing;
    const variable = new Variable(name, type, storage, this.owner.declaration.start);
    variable.builtIn = builtIn;
    this.variables.push(variable);
    return variable;
  }

  private place(
    { declaration, type, builtin, placement, interpolation, isInvariant }: Port,
    storage: StorageClass,
  ): Expression {
    const isInput = storage === StorageClass.Input;
    const builtIn = builtin?.builtIn === BuiltIn.Position && isInput ? BuiltIn.FragCoord : (builtin?.builtIn ?? null);
    const isMask = builtIn === BuiltIn.SampleMask;
    const variable = this.declare(
      declaration.name,
      isMask ? this.context.types.array(U32, uint(1)) : type,
      storage,
      builtIn,
    );
    const isInterpolated = this.owner.stage === (isInput ? Stage.Fragment : Stage.Vertex);
    const marks = !isInterpolated
      ? []
      : builtin && isInput && isInteger(type) && !isMask
        ? [Decoration.Flat]
        : interpolation;
    variable.decorations = [
      ...placement,
      ...[...marks, ...(isInvariant && !isInput ? [Decoration.Invariant] : [])].map((mark) => [mark] as const),
    ];
    if (type.scalar === F16) variable.needs = { capabilities: [Capability.StorageInputOutput16] };
    return isMask ? new Index(U32, variable.reference, uint(0)) : variable.reference;
  }
}
