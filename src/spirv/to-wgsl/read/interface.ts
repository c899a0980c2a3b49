// A stage's inputs and outputs. SPIR-V has them as variables that any function can reach, and WGSL as the parameters and
// the result of the entry point.
//
// One that only entry points use becomes a local of theirs, or the parameter itself. Any other becomes a private variable,
// which the entry point copies. But WGSL trusts nothing private to be uniform, so a built-in that is uniform is handed down
// from call to call instead, and a barrier may depend on it.
import { WHOLE } from '../../decorations.js';
import { BuiltIn, Decoration, OperandKind, StorageClass } from '../../generated/enums.js';
import type { Id } from '../../module.js';
import type { Global } from '../../reflect/analysed-module.js';
import { refuse } from '../../reflect/webgpu/resources.js';
import type { Type } from '../../types.js';
import { literal, nameOf } from '../tree/expressions.js';
import { type Expression, Space, Variable } from '../tree/nodes.js';
import { BOOL, F32, U32, vectorOf, type WgslType } from '../tree/types.js';
import { refuseEnumerant } from './lacking.js';
import type { Reader } from './reader.js';
import { PlainMemory, type Reference } from './references.js';

export interface BuiltInRow {
  readonly name: string;
  readonly type: WgslType;
  readonly directive?: string;
  readonly isUniform?: boolean;
}

const SUBGROUPS = 'enable subgroups';
const [VEC3U, VEC4F] = [vectorOf(U32, 3), vectorOf(F32, 4)];

export const BUILT_INS: Readonly<Partial<Record<BuiltIn, BuiltInRow>>> = {
  [BuiltIn.Position]: { name: 'position', type: VEC4F },
  [BuiltIn.ClipDistance]: { name: 'clip_distances', type: F32, directive: 'enable clip_distances' },
  [BuiltIn.VertexIndex]: { name: 'vertex_index', type: U32 },
  [BuiltIn.InstanceIndex]: { name: 'instance_index', type: U32 },
  [BuiltIn.FragCoord]: { name: 'position', type: VEC4F },
  [BuiltIn.FrontFacing]: { name: 'front_facing', type: BOOL },
  [BuiltIn.FragDepth]: { name: 'frag_depth', type: F32 },
  [BuiltIn.SampleId]: { name: 'sample_index', type: U32 },
  [BuiltIn.SampleMask]: { name: 'sample_mask', type: U32 },
  [BuiltIn.PrimitiveId]: { name: 'primitive_index', type: U32, directive: 'enable primitive_index' },
  [BuiltIn.LocalInvocationId]: { name: 'local_invocation_id', type: VEC3U },
  [BuiltIn.LocalInvocationIndex]: { name: 'local_invocation_index', type: U32 },
  [BuiltIn.GlobalInvocationId]: { name: 'global_invocation_id', type: VEC3U },
  [BuiltIn.WorkgroupId]: { name: 'workgroup_id', type: VEC3U, isUniform: true },
  [BuiltIn.NumWorkgroups]: { name: 'num_workgroups', type: VEC3U, isUniform: true },
  [BuiltIn.SubgroupSize]: { name: 'subgroup_size', type: U32, directive: SUBGROUPS, isUniform: true },
  [BuiltIn.NumSubgroups]: { name: 'num_subgroups', type: U32, directive: SUBGROUPS, isUniform: true },
  [BuiltIn.SubgroupId]: { name: 'subgroup_id', type: U32, directive: SUBGROUPS },
  [BuiltIn.SubgroupLocalInvocationId]: { name: 'subgroup_invocation_id', type: U32, directive: SUBGROUPS },
};

/** These are worked out from the invocation's index in its subgroup. */
export const isSubgroupMask = (builtIn: BuiltIn): boolean =>
  builtIn >= BuiltIn.SubgroupEqMask && builtIn <= BuiltIn.SubgroupLtMask;

/** An input or an output. It is a built-in, or else all of a variable that has locations. */
export interface StageVariable {
  readonly variable: Variable;
  readonly global: Global | null;
  readonly builtIn: BuiltIn | undefined;
  readonly isInvariant: boolean;
}

const refuseWhole = (): never => refuse('WGSL cannot copy a block of built-ins as a whole');

const POINT_SIZE: Reference = {
  part: refuseWhole,
  load: () => literal(F32, 1),
  store(_, { number }) {
    if (number !== 1) refuse('WGSL has no point size, since every point in WebGPU is one pixel; draw a quad for each');
  },
};

export class StageInterface {
  /** The variables that functions other than entry points use. */
  readonly shared = new Set<Id>();
  readonly inputs = new Map<Variable, StageVariable>();
  /** By the id of their variable, which has several if it is a block of built-ins. */
  readonly outputs = new Map<Id, StageVariable[]>();
  private readonly own = new Map<BuiltIn, Variable>();

  constructor(private readonly reader: Reader) {}

  reference(global: Global): Reference {
    const { decorations, names } = this.reader.analysed;
    const { id, type } = global;
    if (!decorations.onAnyMember(type.id, Decoration.BuiltIn))
      return this.declare(global, names.of(id), type, id, WHOLE);
    const members: Reference[] = [];
    const part = ({ number: i = 0 }: Expression): Reference => {
      members[i] ??= this.declare(global, names.of(type.id, i), type.members[i], type.id, i);
      return members[i];
    };
    return { part, load: refuseWhole, store: refuseWhole };
  }

  /** An input that the module does not have, but its translation needs. */
  builtInInput(builtIn: BuiltIn): Variable {
    let variable = this.own.get(builtIn);
    if (variable) return variable;
    const { name, type } = BUILT_INS[builtIn] as BuiltInRow;
    variable = new Variable(`own_${name}`, type, Space.Private, false);
    this.own.set(builtIn, variable);
    this.inputs.set(variable, { variable, global: null, builtIn, isInvariant: false });
    return variable;
  }

  /** `target` and `member` say where its decorations are. */
  private declare(global: Global, name: string, type: Type, target: Id, member: number): Reference {
    const { analysed, types } = this.reader;
    const builtIn: BuiltIn | undefined = analysed.decorations.value(target, Decoration.BuiltIn, member);
    const isInput = global.storage === StorageClass.Input;
    const row = builtIn === undefined ? undefined : BUILT_INS[builtIn];
    if (builtIn === BuiltIn.PointSize) return POINT_SIZE;
    if (builtIn === BuiltIn.ClipDistance && (isInput || type.count > 8))
      refuse('in WGSL, only a vertex shader has clip distances, and no more than 8');
    if (builtIn !== undefined && !row && !isSubgroupMask(builtIn))
      refuseEnumerant(OperandKind.BuiltIn, builtIn, name ? `'${name}'` : 'this built-in');
    const space = this.shared.has(global.id) && !row?.isUniform ? Space.Private : Space.Local;
    const variable = new Variable(
      name || (row?.name ?? (isInput ? 'input' : 'output')),
      types.of(type),
      space,
      !isInput,
    );
    variable.mayCarry = true;
    const declared = {
      variable,
      global,
      builtIn,
      isInvariant: analysed.decorations.has(target, Decoration.Invariant, member),
    };
    if (isInput) this.inputs.set(variable, declared);
    else this.outputs.set(global.id, [...(this.outputs.get(global.id) ?? []), declared]);
    return new PlainMemory(nameOf(variable));
  }
}
